package mir

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rwc/internal/diag"
)

// MaxDocumentSize limits the text of one function, and of any one line.
const MaxDocumentSize = 256 << 20

// Reads start small, for the checkers parse thousands of tiny texts, and grow to what the caches hold.
const (
	firstReadSize = 4 << 10
	fullReadSize  = 256 << 10
	// readsPerBuffer is enough that few functions have to move to the next buffer.
	readsPerBuffer = 8
)

// Document is a stretch of a MIR file: one function, or text to pass through.
type Document struct {
	Module *Module
	// Text ends in a newline, and has no carriage return before one.
	Text string
	// Line is the number of the first line of Text.
	Line       int
	IsFunction bool
	// EndsIR marks the last piece of the LLVM IR. Module is complete from then on.
	EndsIR bool

	buffer *buffer
}

// Reader cuts a MIR file into documents, holding little more than one at a time.
// Comments between documents are dropped, as llc drops them, except RUN lines.
type Reader struct {
	module *Module
	source io.Reader
	// pending is the part of buffer that is read but not handed out. Its bytes
	// never change, so documents can be strings that point into it.
	pending  []byte
	buffer   *buffer
	readSize int
	line     int // the number of the first line of pending
	atEOF    bool

	place   readerPlace
	indexer irIndexer
}

type readerPlace uint8

const (
	atStart readerPlace = iota
	inModule
	afterModule
	amongFunctions
	inTrailer
)

// NewReader reads the file called name from source. If source can seek, it must
// stay open while the functions are in use: their LLVM IR is read again on demand.
func NewReader(name string, source io.Reader) *Reader {
	r := &Reader{module: &Module{File: name}, source: source, line: 1}
	r.indexer.module = r.module
	return r
}

// Module describes the whole file. It is complete once Next has returned a function.
func (r *Reader) Module() *Module { return r.module }

// Next returns the next document, or io.EOF.
func (r *Reader) Next() (Document, error) {
	if r.module.ir == nil {
		if err := r.open(); err != nil {
			return Document{}, err
		}
	}
	for {
		doc, err := r.next()
		if err == io.EOF && r.place == atStart {
			err = &diag.Error{File: r.module.File, Message: "there is no MIR in this input"}
		}
		if err != nil || doc.Text != "" {
			return doc, err
		}
	}
}

// open reads the start of the input and detects its encoding.
func (r *Reader) open() error {
	r.module.ir = &keptText{}
	if file, ok := r.source.(seekable); ok {
		if start, err := file.Seek(0, io.SeekCurrent); err == nil {
			r.module.ir = io.NewSectionReader(file, start, 1<<62)
		}
	}
	if err := r.fill(); err != nil {
		return err
	}
	// Plain MIR begins with ASCII, and is spared the decoder's copies.
	if len(r.pending) > 0 && r.pending[0] >= 0xef {
		whole := io.MultiReader(bytes.NewReader(bytes.Clone(r.pending)), r.source)
		r.source = transform.NewReader(whole, unicode.BOMOverride(transform.Nop))
		r.module.ir, r.pending, r.atEOF = &keptText{}, nil, false
		if err := r.fill(); err != nil {
			return err
		}
	}
	if bytes.IndexByte(r.pending, '\n') < 0 && bytes.Count(r.pending, []byte("\r")) > 1 {
		return &diag.Error{File: r.module.File, Line: 1, Message: "lines end in a bare carriage return: save the file with LF or CRLF"}
	}
	return nil
}

type seekable interface {
	io.ReaderAt
	io.Seeker
}

// fill reads more behind pending, which it moves to a new buffer if need be.
func (r *Reader) fill() error {
	held := len(r.pending)
	if held >= MaxDocumentSize {
		message := fmt.Sprintf("this document is longer than the limit of %d MiB", MaxDocumentSize>>20)
		return &diag.Error{File: r.module.File, Line: r.line, Message: message}
	}
	room := r.readSize * readsPerBuffer
	r.readSize = min(max(4*r.readSize, firstReadSize), fullReadSize)
	// Reading in proportion keeps the search for the last newline linear.
	size := min(held+max(r.readSize, held/4), MaxDocumentSize)
	if cap(r.pending) < size {
		old := r.buffer
		r.buffer = newBuffer(min(max(room, size+3*held), MaxDocumentSize))
		r.pending = append(r.buffer.bytes[:0], r.pending...)
		old.release()
	}
	var err error
	for n := 0; err == nil && held < size; held += n {
		n, err = r.source.Read(r.pending[held:size])
	}
	r.pending = r.pending[:held]
	if r.atEOF = err == io.EOF; r.atEOF {
		return nil
	}
	return err
}

// text is the whole lines in pending, with a missing final newline supplied.
func (r *Reader) text() string {
	if n := len(r.pending); r.atEOF && n > 0 && r.pending[n-1] != '\n' {
		r.pending = append(r.pending, '\n')
	}
	return unsafe.String(unsafe.SliceData(r.pending), bytes.LastIndexByte(r.pending, '\n')+1)
}

// next returns a document, which is empty if there was nothing to keep.
func (r *Reader) next() (Document, error) {
	text := r.text()
	if r.place == atStart && isModuleStart(text) {
		r.place = inModule
	}
	var end extent
	for {
		end.advance(text, r.place == inModule && r.indexer.started)
		// The module may be most of the file, so it is handed out in pieces.
		if end.closed || r.atEOF || r.place == inModule && text != "" {
			break
		}
		if err := r.fill(); err != nil {
			return Document{}, err
		}
		if text = r.text(); r.place == atStart && isModuleStart(text) {
			r.place = inModule
		}
	}
	if text == "" && !end.closed {
		return Document{}, io.EOF
	}
	raw := text[:end.size]
	if i := strings.IndexByte(raw, 0); i >= 0 {
		line := r.line + strings.Count(raw[:i], "\n")
		return Document{}, &diag.Error{File: r.module.File, Line: line, Message: "there is a NUL byte here: this is not MIR text"}
	}
	doc := Document{Module: r.module, Text: raw, Line: r.line, buffer: r.buffer.hold()}
	if strings.IndexByte(raw, '\r') >= 0 {
		doc.Text = withoutReturns(raw)
	}
	r.pending, r.line = r.pending[end.size:], r.line+end.lines
	if r.place <= inModule && r.module.keep(raw) {
		r.buffer.hold()
	}
	if r.place != inModule {
		r.indexer.offset += int64(len(raw))
		return r.classify(doc)
	}
	r.indexer.add(raw)
	if end.closed || r.atEOF {
		r.place, doc.EndsIR = afterModule, true
		r.indexer.endFunction()
	}
	if r.module.isTest {
		doc.Text = withoutCommentLines(doc.Text, ';')
	}
	return doc, nil
}

// classify tells a function from what may surround it.
func (r *Reader) classify(doc Document) (Document, error) {
	content := documentContent(doc.Text)
	runLines := r.readRunLines(doc.Text[:content.offset])
	switch {
	case r.place != inTrailer && content.text == "":
		doc.Text = runLines
	case r.place != inTrailer && content.isMapping(), hasBody(doc.Text):
		r.place, doc.IsFunction = amongFunctions, true
	case r.place == atStart:
		return Document{}, doc.errorAt(content.offset, 1, "expected a machine function, starting with `name:`").
			WithNote("rwc reads the YAML that `llc -stop-before=PASS` writes, not LLVM IR or -print-after dumps")
	default:
		r.place = inTrailer // such as the scheduler graph that ends Triton's dumps
	}
	return doc, nil
}

// readRunLines returns the RUN lines among comments that precede the first function.
func (r *Reader) readRunLines(comments string) string {
	if r.place >= amongFunctions {
		return ""
	}
	var kept strings.Builder
	for line := range strings.Lines(comments) {
		if command, ok := runCommand(line); ok {
			r.module.addRunLine(command)
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// errorAt returns an error about the bytes at an offset into the document.
func (d Document) errorAt(offset, length int, format string, args ...any) *diag.Error {
	err := diag.At(d.Module.File, d.Text, offset, length, format, args...)
	err.Line += d.Line - 1
	if c, _ := utf8.DecodeRuneInString(d.Text[min(offset, len(d.Text)):]); c > '~' || c < '\t' || c == '\x1b' {
		err.WithNote("the character there is %U", c) // such as a no-break space, pasted from a web page
	}
	return err
}
