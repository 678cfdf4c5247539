// Package interp runs a machine function on one wave, by the meanings that its
// target gives to instructions. It takes MIR of any stage, generic or selected,
// SSA or not. It may import mir, term and target.
package interp

import (
	"sync"

	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// Inputs is the state in which a run starts. It is asked for what is read, when it is read.
type Inputs interface {
	// Exec is the mask of the lanes that are active.
	Exec() uint64
	// Register fills in a word of the register file for each lane, or once if it is
	// scalar. WordRegister names the word.
	Register(index int, lanes []uint64)
	// Memory is the first content of a word of memory.
	Memory(at Word) uint32
	// Garbage stands in for undefined bits.
	Garbage() uint32
}

// Options say how a Machine runs.
type Options struct {
	// TrackUndefined marks the bits that depend on undefined or poison values. Either way, those values are garbage.
	TrackUndefined bool
	// Shared lets others at memory wherever an instruction orders it: a new epoch starts there.
	Shared bool
	// Coherent makes the scalar cache agree with global memory, as it may.
	Coherent bool
	// Disputed are instructions whose results count as undefined where they rest on an open point.
	Disputed []*mir.Instr
	// Contractions have sums whose results count as undefined where one rounding would give other bits than two.
	Contractions []Contraction
	// SkipPacing leaves out the instructions that are there for timing.
	SkipPacing bool
	// Meanings, unless nil, keeps those that are worked out, for all the machines that are given it.
	Meanings map[*mir.Instr]*target.Meaning
}

// End is why a run ended.
type End uint8

// The ends.
const (
	Finished   End = iota // by a return, or past the last instruction
	OutOfSteps            // the limit was reached
	Undefined             // a branch, EXEC or a store's address was undefined, or a load was invalid
)

// Visit is the run of one block, with the lanes that reached its terminators.
type Visit struct {
	Block *mir.Block
	Exec  uint64
}

// Machine runs one function, again and again. The function must not change
// meanwhile. What a run leaves in the fields holds until the next.
type Machine struct {
	Steps int
	// Exec is the mask of the lanes that are active.
	Exec   uint64
	Path   []Visit
	Events []Event
	Memory Memory
	// Misaligned says that an address broke the promise of its memory operand. The access was made even so.
	Misaligned bool

	f         *mir.Function
	processor target.Processor
	options   Options
	lanes     int
	// Addresses have a workspace of their own, to outlast the rest of their step.
	workspace, addressSpace *term.Workspace
	registers               registers
	blocks                  []block // by ID
	inputs                  Inputs
	arguments               []target.BoundedArgument
	argumentBlock           func() (pointer mir.Reg, bytes int)

	// history counts each lane's events. seen is that and the epoch's stores, as an opaque load finds them.
	garbage, history, seen term.Wave
	modeChange             cell
	needs                  map[*mir.Instr]target.Lanes
	steps                  map[*mir.Instr]*step
	loaded, staged         []*term.Wave
	shown                  []Shown
	products               map[*mir.Instr][][3]*cell
	opaque                 map[string]*step
	runs                   int
}

// New prepares to run f on p. Instructions are compiled when first reached.
func New(f *mir.Function, p target.Processor, options Options) *Machine {
	m := &Machine{f: f, processor: p, options: options, lanes: p.Lanes(), workspace: term.NewWorkspace(p.Lanes())}
	m.addressSpace, m.modeChange = term.NewWorkspace(m.lanes), cell{bits: wordBits, loaded: true}
	if options.Meanings == nil {
		m.options.Meanings = map[*mir.Instr]*target.Meaning{}
	}
	m.registers, m.needs, m.steps = newRegisters(f, p, m.Meaning), m.widened(), map[*mir.Instr]*step{}
	m.blocks, m.arguments = make([]block, len(f.Blocks)), p.BoundedArguments(f)
	m.argumentBlock = sync.OnceValues(func() (mir.Reg, int) { return p.ArgumentBlock(f) })
	for i, b := range f.Blocks {
		m.blocks[b.ID].Block = b
		if i > 0 {
			m.blocks[f.Blocks[i-1].ID].next = &m.blocks[b.ID]
		}
	}
	return m
}

// Meaning returns that of one of the function's instructions.
func (m *Machine) Meaning(in *mir.Instr) *target.Meaning {
	meaning := m.options.Meanings[in]
	if meaning == nil {
		meaning = m.processor.Meaning(m.f, in)
		m.options.Meanings[in] = meaning
	}
	return meaning
}

// Run starts afresh and stops after about limit instructions at most.
func (m *Machine) Run(inputs Inputs, limit int) End {
	m.reset(inputs)
	if len(m.f.Blocks) == 0 {
		return Finished
	}
	for b := &m.blocks[m.f.Blocks[0].ID]; b != nil; {
		if m.Steps >= limit {
			return OutOfSteps
		}
		var defined bool
		if b, defined = m.runBlock(b); !defined {
			return Undefined
		}
	}
	return Finished
}

func (m *Machine) reset(inputs Inputs) {
	m.inputs, m.Steps, m.Path, m.Events, m.shown = inputs, 0, m.Path[:0], m.Events[:0], m.shown[:0]
	m.runs, m.Misaligned = m.runs+1, false
	m.Memory.reset(inputs)
	m.history.Set(0, 0)
	m.modeChange.Set(0, 0)
	if m.options.TrackUndefined {
		m.garbage.Set(uint64(inputs.Garbage()), term.Mask(wordBits))
	} else {
		m.garbage.Set(uint64(inputs.Garbage()), 0)
	}
	m.registers.reset()
	m.setExec(inputs.Exec() & term.Mask(m.lanes))
}

func (m *Machine) setExec(mask uint64) {
	m.Exec = mask
	for i, c := range m.registers.exec {
		c.Set(mask>>(wordBits*i)&term.Mask(wordBits), 0)
		m.registers.use(c)
	}
}

// readExec reports whether EXEC, which an instruction has written, is defined.
func (m *Machine) readExec() bool {
	var undefined uint64
	m.Exec = 0
	for i, c := range m.registers.exec {
		m.Exec |= c.At(0) << (wordBits * i)
		undefined |= c.UndefinedAt(0)
	}
	return undefined == 0
}
