package mir

import (
	"math"
	"strings"
)

// MaxNumber is the largest number of a register or a block, as it is for llc.
// Numbers are renumbered on reading, so large ones cost nothing.
const MaxNumber = math.MaxUint32

// Parser turns documents into functions. It is not safe for concurrent use.
type Parser struct {
	scanner
	names   Names
	symbols *symbols
	f       *Function

	regs   numbering
	named  map[string]Reg
	blocks numbering
	// declared says of each register whether its class, bank or type was given.
	declared   []bool
	blockRefs  []blockRef
	successors []successor
	// listsSuccessors says of each block whether it had a "successors:" line.
	listsSuccessors []bool
	writesParts     bool // some instruction writes a subregister

	// The instruction being read.
	operands  []Operand
	memory    []MemOperand
	extra     instrExtra
	listed    int // items given to joined
	isForeign bool
}

// NewParser returns a parser for the target that names describes.
func NewParser(names Names) *Parser {
	return &Parser{names: names, symbols: newSymbols(names)}
}

// Parse makes f the function in doc, using again the memory of whatever f held.
// The error is a *diag.Error.
func (p *Parser) Parse(f *Function, doc Document) (err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case syntaxError:
			err = problem.err
		default:
			panic(problem)
		}
	}()
	content := documentContent(doc.Text)
	if content.column > 0 {
		doc.Text = dedent(doc.Text, content.column)
		content = documentContent(doc.Text)
	}
	f.reset(p.names, doc)
	*p = Parser{
		scanner: scanner{doc: doc}, names: p.names, symbols: p.symbols, f: f,
		declared: p.declared[:0], blockRefs: p.blockRefs[:0], successors: p.successors[:0],
		listsSuccessors: p.listsSuccessors[:0], operands: p.operands, memory: p.memory,
	}
	p.parseBody(p.parseHeader(content))
	p.resolveBlocks()
	p.checkRegisters()
	p.computeProps()
	return nil
}

// numbering gives indices, in order of first mention, to the numbers in a text.
type numbering struct {
	// Numbers below same are their own index, as all are in a dump.
	same   int
	others map[uint32]int
}

func (n *numbering) index(number uint64) (int, bool) {
	if number < uint64(n.same) {
		return int(number), true
	}
	index, ok := n.others[uint32(number)]
	return index, ok
}

func (n *numbering) add(number uint64, index int) {
	if number == uint64(index) && index == n.same {
		n.same++
		return
	}
	put(&n.others, uint32(number), index)
}

// put sets an entry of a map that most functions never need.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

func (p *Parser) newReg() Reg {
	p.declared = append(p.declared, false)
	return p.f.NewReg(RegInfo{})
}

func (p *Parser) numberedReg(number uint64) Reg {
	if index, ok := p.regs.index(number); ok {
		return Virtual(index)
	}
	p.regs.add(number, len(p.f.Regs))
	return p.newReg()
}

func (p *Parser) namedReg(name string) Reg {
	r, ok := p.named[name]
	if !ok {
		r = p.newReg()
		put(&p.named, name, r)
		put(&p.f.regNames, r, name)
	}
	return r
}

// declare gives r the class or bank that is written at offset.
func (p *Parser) declare(r Reg, name string, offset int) {
	if name == "" {
		p.failAt(offset, 1, "expected a register class or bank")
	}
	place, info := p.symbols.place(name), p.f.Reg(r)
	if place.isForeign {
		put(&p.f.foreignClasses, r, name)
	}
	if had := info.Class != 0 || info.Bank != 0; had && (info.Class != place.class || info.Bank != place.bank) {
		p.failAt(offset, len(name), "this register was declared as %s", p.f.placeName(r))
	}
	info.Class, info.Bank = place.class, place.bank
	p.declared[r.Index()] = true
}

// checkRegisters refuses a register that nothing declares, and fences off those of unknown classes.
func (p *Parser) checkRegisters() {
	f := p.f
	for index, declared := range p.declared {
		if declared {
			continue
		}
		for in, i := range f.mentions(Virtual(index)) {
			p.failAt(p.lineOffset(in.Line), 1,
				"operand %d is a virtual register that is never given a class, a bank or a type", i+1)
		}
	}
	for r := range f.foreignClasses {
		for in := range f.mentions(r) {
			// Debug instructions stay what they are, as the chains have counted them so.
			if in.Op != UnknownOpcode && !in.IsDebug() {
				f.makeUnknown(in, in.Flags.String()+" "+p.names.OpcodeName(in.Op))
			}
		}
	}
}

// lineOffset finds the first word of a line of the file in the document.
func (p *Parser) lineOffset(line int32) int {
	offset := 0
	for range int(line) - p.doc.Line {
		offset += lineLength(p.doc.Text[offset:])
	}
	return offset + indentation(p.doc.Text[offset:])
}

// computeProps sets what llc works out from the body, unless the header denies it.
func (p *Parser) computeProps() {
	f := p.f
	isSSA := !p.writesParts
	for i := range f.chains.regs {
		isSSA = isSSA && f.chains.regs[i].numDefs <= 1
	}
	if isSSA && f.Header("isSSA").Bool(true) {
		f.Props |= SSA
	}
	if len(f.Regs) == 0 && f.Header("noVRegs").Bool(true) {
		f.Props |= NoVRegs
	}
}

// makeUnknown turns in into a barrier that prints as spelling: its flags and opcode.
func (f *Function) makeUnknown(in *Instr, spelling string) {
	if in.extra == nil {
		in.extra = &instrExtra{}
	}
	in.Op, in.extra.spelling = UnknownOpcode, strings.TrimSpace(spelling)
	f.NumUnknown++
}
