package mir

import (
	"io"
	"strings"

	"rwc/internal/diag"
)

// File is a whole MIR file in memory. Use a Reader and a Parser to hold one
// function at a time.
type File struct {
	Module    *Module
	Functions []*Function

	// between[i] is the text before Functions[i]; the last is that after them all.
	between []string
}

// Parse reads text, the contents of the file called name.
func Parse(name, text string, names Names) (*File, error) {
	reader, parser := NewReader(name, strings.NewReader(text)), NewParser(names)
	defer spareSymbols.Put(parser.symbols)
	file := &File{Module: reader.Module()}
	var between strings.Builder
	for {
		doc, err := reader.Next()
		if err == io.EOF {
			file.between = append(file.between, between.String())
			return file, nil
		}
		if err != nil {
			return nil, err
		}
		if !doc.IsFunction {
			between.WriteString(doc.Text)
			continue
		}
		f := new(Function)
		if err := parser.Parse(f, doc); err != nil {
			return nil, err
		}
		file.Functions, file.between = append(file.Functions, f), append(file.between, between.String())
		between.Reset()
	}
}

// ParseFunction reads the first function of a file's text. The text may also be
// only a body, with or without its "bb.0:", which makes a function called f.
func ParseFunction(text string, names Names) (*Function, error) {
	const name = "<text>"
	if !strings.Contains(text, "body:") {
		if !strings.HasPrefix(strings.TrimSpace(withoutCommentLines(text, ';')), "bb.") {
			text = "bb.0:\n" + text
		}
		const header = "name: f\nbody: |\n"
		f := new(Function)
		return f, ParseDocument(names, f, Document{
			Module: &Module{File: name},
			Text:   header + "  " + strings.ReplaceAll(text, "\n", "\n  ") + "\n",
			Line:   1 - strings.Count(header, "\n"),
		})
	}
	file, err := Parse(name, text, names)
	if err != nil {
		return nil, err
	}
	if len(file.Functions) == 0 {
		return nil, &diag.Error{File: name, Message: "there is no machine function"}
	}
	return file.Functions[0], nil
}

// Function returns the function with the given name, or nil.
func (file *File) Function(name string) *Function {
	for _, f := range file.Functions {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// String prints the file.
func (file *File) String() string {
	var out []byte
	for i, f := range file.Functions {
		if i < len(file.between)-1 {
			out = append(out, file.between[i]...)
		}
		out = f.AppendTo(out)
	}
	if n := len(file.between); n > 0 {
		out = append(out, file.between[n-1]...)
	}
	return string(out)
}
