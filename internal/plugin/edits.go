package plugin

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"rwc/internal/scratch"
	"rwc/mir"
)

// Edits turn the compiler's function into the rewritten one. They are words, each a
// signed varint, and shim/edit.h reads them.
type Edits []byte

// The edits, with the words that follow each. Instructions and blocks go by their
// places in the function as it was sent.
const (
	setClass    = iota // register, class; this makes the register if it is new
	setRegister        // instruction, operand, and the words of a registerOperand
	insert             // block, next instruction or -1, origin, opcode, flags, and counted lists of operands, ties and accesses
	erase              // instruction
)

// The forms of a new instruction's operand.
const (
	registerOperand  = iota // physical register or the complement of a virtual one, subregister, flags
	immediateOperand        // value
	copiedOperand           // instruction, operand
)

// Snapshot remembers a function as it was sent, so that only what changes is sent
// back. Its memory serves one function after another.
type Snapshot struct {
	regs     []mir.RegInfo
	instrs   []sentInstr
	operands []mir.Operand
	accesses []mir.MemOperand
	edits    Edits
}

type sentInstr struct {
	*mir.Instr
	block    *mir.Block
	line     int32
	op       mir.Opcode
	flags    mir.InstrFlags
	operands []mir.Operand
	// stays is set once the instruction is found in its old place.
	stays bool
}

// Take remembers f, which has just been read from a Request.
func (s *Snapshot) Take(f *mir.Function) {
	var instrs, operands, accesses int
	for in := range f.Instrs() {
		instrs, operands, accesses = instrs+1, operands+len(in.Operands), accesses+len(in.Mem)
	}
	s.regs, s.instrs = append(s.regs[:0], f.Regs...), scratch.Emptied(s.instrs, instrs)
	s.operands, s.accesses = scratch.Emptied(s.operands, operands), scratch.Emptied(s.accesses, accesses)
	for in := range f.Instrs() {
		s.operands, s.accesses = append(s.operands, in.Operands...), append(s.accesses, in.Mem...)
		s.instrs = append(s.instrs, sentInstr{
			Instr: in, block: in.Block, line: in.Line, op: in.Op, flags: in.Flags, operands: s.operands[len(s.operands)-len(in.Operands):],
		})
	}
}

// EditsTo lists what has happened to f since Take. Its blocks and edges must be as they were.
// The result is valid until the next call.
func (s *Snapshot) EditsTo(f *mir.Function) (Edits, error) {
	w := editWriter{Snapshot: s, f: f}
	s.edits = s.edits[:0]
	for i, info := range f.Regs {
		isNew := i >= len(s.regs)
		if isNew && f.NumDefs(mir.Virtual(i)) > 0 || !isNew && info != s.regs[i] {
			w.put(setClass, i, int(info.Class)-1)
		}
	}
	for _, b := range f.Blocks {
		if err := w.block(b); err != nil {
			return nil, err
		}
	}
	// Last, because new instructions copy from the old.
	for i := range s.instrs {
		if !s.instrs[i].stays {
			w.put(erase, i)
		}
	}
	return w.edits, nil
}

type editWriter struct {
	*Snapshot
	f *mir.Function
	// lastOrigin is where origin looks first, since instructions come mostly in order.
	lastOrigin int
	// symbols finds each operand that only the compiler can make, by its instruction and place there.
	symbols map[mir.Operand][2]int
}

func (w *editWriter) put(words ...int) {
	for _, word := range words {
		w.edits = binary.AppendVarint(w.edits, int64(word))
	}
}

// origin is the instruction that in is, or that it was made for.
func (w *editWriter) origin(in *mir.Instr) int {
	if w.lastOrigin++; w.lastOrigin >= len(w.instrs) || w.instrs[w.lastOrigin].line != in.Line {
		w.lastOrigin = sort.Search(len(w.instrs), func(i int) bool { return w.instrs[i].line >= in.Line })
	}
	return w.lastOrigin
}

func (w *editWriter) block(b *mir.Block) error {
	const atEnd = -1
	pending, last := b.First, -1
	insertUpTo := func(end *mir.Instr, before int) error {
		for ; pending != end; pending = pending.Next {
			if err := w.insert(pending, before); err != nil {
				return err
			}
		}
		return nil
	}
	for in := range b.Instrs() {
		i := w.origin(in)
		sent := &w.instrs[i]
		if sent.Instr != in || sent.block != b || i < last || !sent.differsInRegistersOnly() {
			continue
		}
		if err := insertUpTo(in, i); err != nil {
			return err
		}
		sent.stays, pending, last = true, in.Next, i
		for j, o := range in.Operands {
			if o != sent.operands[j] {
				w.put(setRegister, i, j)
				w.register(o)
			}
		}
	}
	return insertUpTo(nil, atEnd)
}

func (sent *sentInstr) differsInRegistersOnly() bool {
	return sent.Op == sent.op && (sent.Flags^sent.flags)&^mir.Bundled == 0 &&
		slices.EqualFunc(sent.Operands, sent.operands, func(now, was mir.Operand) bool {
			return now == was || now.Kind == mir.RegKind && was.Kind == mir.RegKind && (now.Flags^was.Flags)&^(mir.Killed|mir.Dead|mir.Undef) == 0
		})
}

func (w *editWriter) register(o mir.Operand) {
	number := int(o.Reg)
	if o.IsVirtual() {
		number = ^o.Reg.Index()
	}
	w.put(number, int(o.Sub), int(o.Flags))
}

func (w *editWriter) insert(in *mir.Instr, before int) error {
	w.put(insert, in.Block.ID, before, w.origin(in), int(in.Op), int(in.Flags), len(in.Operands))
	for _, o := range in.Operands {
		switch o.Kind {
		case mir.RegKind:
			w.put(registerOperand)
			w.register(o)
		case mir.ImmKind, mir.SubRegKind:
			w.put(immediateOperand)
			w.edits = binary.AppendVarint(w.edits, o.Imm)
		default:
			place, ok := w.findSymbol(o)
			if !ok {
				return fmt.Errorf("a rule gives %s the operand %s, which the plugin cannot make", w.f.OpcodeName(in), w.f.FormatOperand(o))
			}
			w.put(copiedOperand, place[0], place[1])
		}
	}
	ties := in.OwnTies()
	w.put(len(ties))
	for source, result := range ties {
		w.put(result, source)
	}
	w.put(len(in.Mem))
	for _, m := range in.Mem {
		w.access(m)
	}
	return nil
}

func (w *editWriter) findSymbol(o mir.Operand) ([2]int, bool) {
	if w.symbols == nil {
		w.symbols = map[mir.Operand][2]int{}
		for i, sent := range w.instrs {
			for j, o := range sent.operands {
				if o.Kind != mir.RegKind && o.Kind != mir.ImmKind {
					w.symbols[o] = [2]int{i, j}
				}
			}
		}
	}
	place, ok := w.symbols[o]
	return place, ok
}

// access writes the number of the access that m is a part of, or -1 for a new invariant
// load, and then the offset, the width or zero for the whole, and the alignment.
func (w *editWriter) access(m mir.MemOperand) {
	number, err := strconv.Atoi(strings.TrimPrefix(m.Value, "%ir."))
	switch {
	case err != nil:
		w.put(-1, int(m.Offset), m.Type.Bits(), int(m.BaseAlign))
	case m == w.accesses[number]:
		w.put(number, 0, 0, 0)
	default:
		w.put(number, int(m.Offset-w.accesses[number].Offset), m.Type.Bits(), 0)
	}
}
