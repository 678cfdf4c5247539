package mir

import "fmt"

// checkpoint is a function as text, which costs nothing to keep for one that was just read.
type checkpoint struct {
	doc Document
	// lines restores Instr.Line when doc was printed rather than read.
	lines []int32
}

// Checkpoint makes the present state the one that Revert returns to.
func (f *Function) Checkpoint() {
	f.saved = checkpoint{doc: Document{Module: f.Module, Text: f.String(), Line: f.saved.doc.Line}}
	for in := range f.Instrs() {
		f.saved.lines = append(f.saved.lines, in.Line)
	}
}

// Revert returns the function to the last Checkpoint, or else to what was read.
// Pointers to its blocks and instructions become invalid.
func (f *Function) Revert() {
	saved, line := f.saved, f.Line
	if err := ParseDocument(f.Names, f, saved.doc); err != nil {
		panic(fmt.Sprintf("mir: cannot return to the checkpoint: %v", err))
	}
	f.saved, f.Line = saved, line
	lines := saved.lines
	for in := range f.Instrs() {
		if len(lines) > 0 {
			in.Line, lines = lines[0], lines[1:]
		}
	}
}

// Clone returns a copy that shares nothing with f that a pass can change. As in
// any function that is read, its blocks are numbered in layout order.
func (f *Function) Clone() *Function {
	clone := *f
	clone.Checkpoint()
	clone = Function{Names: f.Names, Line: f.Line, saved: clone.saved}
	clone.Revert()
	return &clone
}
