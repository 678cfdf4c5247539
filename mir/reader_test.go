package mir_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"rwc/internal/diag"
	"rwc/mir"
	"rwc/target/amdgpu"
)

func TestFilesAsPeopleHaveThem(t *testing.T) {
	clean := syntaxSample(t)
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	if err != nil {
		t.Fatal(err)
	}
	trim := strings.NewReplacer(" \t\n", "\n").Replace
	for name, text := range map[string]string{
		"CRLF":             windows,
		"byte-order mark":  "\ufeff" + clean,
		"UTF-16":           wide,
		"no final newline": strings.TrimSuffix(clean, "\n"),
		"trailing blanks":  strings.ReplaceAll(clean, "\n", " \t\n"),
		"leading blanks":   "\n\n" + clean,
		"comments":         strings.ReplaceAll(clean, "...\n", "# größer\n...\n# 注釈\n"),
	} {
		t.Run(name, func(t *testing.T) { same(t, parse(t, clean).String(), trim(parse(t, text).String())) })
	}
}

func TestSchedulerGraphPassesThrough(t *testing.T) {
	const graph = "---\n========== SCHEDULING DAG ==========\nkernel:%bb.0\nSU(0):   %0:sreg_32 = COPY $sgpr0\n  # preds left : 0\n---\nRegion: 2\n...\n"
	clean := syntaxSample(t)
	same(t, parse(t, clean).String()+graph, parse(t, clean+graph).String())
}

// The module and the functions here each span several reads, and together several buffers.
func TestLongInputFromAPipeOrAFile(t *testing.T) {
	const functions, lines = 4, 50000
	var module, machine strings.Builder
	for i := range functions {
		fmt.Fprintf(&module, "  define void @f%d() {\n%s    %%last = add i32 %d, 0\n  }\n", i, strings.Repeat("    fence seq_cst\n", lines), i)
		fmt.Fprintf(&machine, "---\nname: f%d\nbody: |\n  bb.0:\n%s...\n", i, strings.Repeat("    S_WAITCNT 0\n", lines))
	}
	text := "--- |\n" + module.String() + "...\n" + machine.String()
	for _, source := range []io.Reader{strings.NewReader(text), iotest.HalfReader(strings.NewReader(text))} {
		reader, parser, f := mir.NewReader("in.mir", source), mir.NewParser(amdgpu.Target), new(mir.Function)
		var whole strings.Builder
		var definitions []string
		for doc, err := reader.Next(); err != io.EOF; doc, err = reader.Next() {
			same(t, strings.Count(whole.String(), "\n")+1, doc.Line)
			if whole.WriteString(doc.Text); err == nil && doc.IsFunction {
				err = parser.Parse(f, doc)
				definition, _ := f.IR().Definition("%ir.last")
				definitions = append(definitions, definition)
			}
			doc.Release()
			if err != nil {
				t.Fatal(err)
			}
		}
		same(t, true, whole.String() == text)
		same(t, []string{"add i32 0, 0", "add i32 1, 0", "add i32 2, 0", "add i32 3, 0"}, definitions)
	}
}

// The input is read in growing pieces, and a document may end anywhere in one.
func TestDocumentsMayEndAnywhere(t *testing.T) {
	const rest = "\n  define void @f() #0 { ret void }\n  attributes #0 = { \"a\"=\"b\" }\n...\n---\nname: f\n---\nname: g\n"
	for pad := 4096 - len(rest) - 10; pad < 4096; pad++ {
		for _, start := range []string{"--- |\n  ; " + strings.Repeat("x", pad), "# " + strings.Repeat("x", pad) + "\n--- |"} {
			file := parse(t, start+rest)
			value, _ := file.Function("f").IR().Attribute("a")
			same(t, []string{"b", "g"}, []string{value, file.Functions[1].Name})
		}
	}
}

func TestRunLineIsFoundBeforeTheFirstFunction(t *testing.T) {
	const run = "# RUN: llc\n"
	for _, before := range []string{run, run + "---\n", "---\n" + run, "--- |\n...\n" + run + "---\n"} {
		same(t, "llc", parse(t, before+"name: f\n").Module.RunLine)
	}
}

func TestReadFailureIsReported(t *testing.T) {
	broken := errors.New("the disk is gone")
	_, err := mir.NewReader("in.mir", io.MultiReader(strings.NewReader("name: f\n"), iotest.ErrReader(broken))).Next()
	same(t, true, errors.Is(err, broken))
}

func TestErrors(t *testing.T) {
	body := func(lines string) string { return "---\nname: f\nbody: |\n  bb.0:\n    " + lines + "\n" }
	for text, want := range map[string]string{
		"":                                  "0:0: there is no MIR in this input",
		"BC\xc0\xde\x00":                    "1:0: there is a NUL byte here: this is not MIR text",
		"---\rname: f\r":                    "1:0: lines end in a bare carriage return: save the file with LF or CRLF",
		"define void @f() {\n}\n":           "1:1: expected a machine function, starting with `name:`",
		"---\nbody: |\n":                    "2:1: this function has no `name:`",
		"name: f\nname: g\n":                "2:1: this function already has `name:`; is a `---` line missing?",
		"name: f\nselected: maybe\n":        "2:11: expected true or false",
		"name: f\nbody: |\nbb.0 (x)\n":      "3:1: expected `key: value`, or a line of the body indented under `body: |`",
		"name: f\nbody: |\n  S_NOP 0\n":     "3:3: expected a block label such as `bb.0:`",
		"name: f\nregisters: [ {id: 0} ]\n": "2:14: expected a register such as `{ id: 0, class: vgpr_32 }`",

		body("bb.0:"):                                "5:5: there is already a block bb.0",
		body("S_BRANCH %bb.3"):                       "5:14: there is no block bb.3",
		body("%0:sreg_32 S_MOV_B32 0"):               "5:16: expected `=`",
		body("%0:sreg_32 ="):                         "5:17: expected an instruction",
		body("S_NOP 0 1"):                            "5:13: expected `,` or the end of the instruction",
		body("S_NOP ?"):                              "5:11: expected an operand",
		body("S_NOP 0, implicit 4"):                  "5:23: expected a register",
		body("S_NOP 0, implicit %3"):                 "5:5: operand 2 is a virtual register that is never given a class, a bank or a type",
		body("S_NOP 99999999999999999999"):           "5:11: expected a number, of at most 18446744073709551615",
		body("%4294967296:sreg_32 = COPY $m0"):       "5:6: expected a register number, of at most 4294967295",
		body("%0:sreg_32 = COPY %0:vgpr_32"):         "5:26: this register was declared as sreg_32",
		body("%0:_(s32) = COPY %0(s64)"):             "5:25: this register was given the type s32",
		body("%0:_(i32) = COPY $m0"):                 "5:10: expected a type such as s32, p1 or <2 x s16>",
		body("%0:_(s32) = G_FCONSTANT float 0.1"):    "5:35: expected a number that the type float holds exactly",
		body("BUNDLE {\n    S_NOP 0"):                "5:12: this bundle is not closed",
		body(`INLINEASM &"nop, 0`):                   "5:16: this string is not closed",
		body("S_NOP 0 :: (load (s32), align 3)"):     "5:35: an alignment is a power of two",
		body("S_NOP 0") + "...\n" + body("S_NOP $,"): "11:12: expected the name of a register",
	} {
		_, err := mir.Parse("in.mir", text, amdgpu.Target)
		placed, ok := errors.AsType[*diag.Error](err)
		if !ok {
			t.Errorf("%q: got %v, want %s", text, err, want)
			continue
		}
		same(t, want, fmt.Sprintf("%d:%d: %s", placed.Line, placed.Column, placed.Message))
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	for n := copy(p, "name: "); n < len(p); n *= 2 {
		copy(p[n:], p[:n])
	}
	return len(p), nil
}

func TestEndlessInputIsRefused(t *testing.T) {
	_, err := mir.NewReader("in.mir", endless{}).Next()
	same(t, "in.mir:1: error: this document is longer than the limit of 256 MiB", fmt.Sprint(err))
}
