package form

import (
	"cmp"
	"slices"
	"sync"

	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// Catalog has the forms of one GPU in one float mode. It is safe for concurrent use.
type Catalog struct {
	Processor target.Processor
	// Operations has an entry for each opcode with a meaning, but for those that do just what another does.
	Operations func() []*Operation

	// mutex guards kin and scratch, the function that owns the forms' registers.
	mutex   sync.Mutex
	scratch *mir.Function
	kin     map[*Form][]Family
	met     sync.Map
	moves   sync.Map
}

// Operation is an opcode with all the settings of its fields.
type Operation struct {
	Plain *Form
	// Varied[n] gives the forms that differ from the plain one in n fields.
	Varied [MaxVaried + 1]func() []Family

	// open has the plain form's open points, settings those that add none, and seen the behaviours of the forms so far.
	open     []uint64
	settings []setting
	seen     map[uint64]bool
}

// MaxVaried is the most fields that are varied at once.
const MaxVaried = 3

// Family is forms that take the same sources and give the same types.
type Family struct {
	// Signature is equal for families whose forms read the same bytes of the same types.
	Signature uint64
	Forms     []*Form
}

// NewCatalog returns the catalog for functions with the header of f.
func NewCatalog(p target.Processor, f *mir.Function) *Catalog {
	c := &Catalog{Processor: p, scratch: f.Clone(), kin: map[*Form][]Family{}}
	c.Operations = sync.OnceValue(c.listOperations)
	return c
}

// Of returns the form of an instruction of f, or nil if it has none.
func (c *Catalog) Of(f *mir.Function, in *mir.Instr) *Form {
	key := hash(c.Processor, f, in)
	known, ok := c.met.Load(key)
	if !ok {
		form, _ := compile(c.Processor, f, in)
		if form != nil {
			form.study()
			// The example must not keep the function alive.
			form.Instr = &mir.Instr{Op: in.Op, Flags: in.Flags, Operands: slices.Clone(in.Operands)}
		}
		known, _ = c.met.LoadOrStore(key, form)
	}
	return known.(*Form)
}

func (c *Catalog) listOperations() (operations []*Operation) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	p, seen := c.Processor, map[uint64]bool{}
	for _, in := range p.(target.Repertoire).Operations(c.scratch) {
		plain, open := compile(p, c.scratch, in)
		if _, isMove := p.Move(c.scratch, in); plain == nil || isMove || plain.Traits.CrossesLanes() || p.(target.Legality).Check(c.scratch, in) != nil {
			continue
		}
		plain.study()
		o := &Operation{Plain: plain, open: open, seen: map[uint64]bool{}}
		// Two encodings are both worth having if only one takes a literal, or if each has its own fields.
		behaviour := plain.observe()
		o.seen[behaviour], behaviour = true, term.Mix(behaviour, target.Answer(c.takes(plain, 0, someLiteral)))
		o.Varied[0] = sync.OnceValue(func() []Family { return nil })
		if !seen[behaviour] {
			o.Varied[0] = sync.OnceValue(func() []Family { return families([]*Form{plain}) })
		}
		seen[behaviour] = true
		for n := 1; n <= MaxVaried; n++ {
			o.Varied[n] = sync.OnceValue(func() []Family { return families(c.vary(o, n)) })
		}
		operations = append(operations, o)
	}
	// If a search runs out of work, it should be among the intricate ones.
	slices.SortStableFunc(operations, func(a, b *Operation) int { return cmp.Compare(a.Plain.intricacy(), b.Plain.intricacy()) })
	return operations
}

// setting is a value for one field.
type setting struct {
	operand int
	value   int64
}

// vary lists the forms with n fields changed that do something new.
func (c *Catalog) vary(o *Operation, n int) (forms []*Form) {
	o.Varied[n-1]()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	p, plain := c.Processor, o.Plain.Instr
	// try reports whether the settings leave no more open than the plain form does.
	try := func(settings ...setting) bool {
		in := &mir.Instr{Op: plain.Op, Operands: slices.Clone(plain.Operands)}
		for _, s := range settings {
			in.Operands[s.operand].Imm = s.value
		}
		form, open := compile(p, c.scratch, in)
		if form == nil || slices.ContainsFunc(open, func(point uint64) bool { return !slices.Contains(o.open, point) }) {
			return false
		}
		if behaviour := form.observe(); !o.seen[behaviour] {
			o.seen[behaviour], forms = true, append(forms, form)
		}
		return true
	}
	if n == 1 {
		for i := range plain.Explicit() {
			for _, value := range p.(target.Repertoire).Settings(plain, i) {
				if try(setting{i, value}) {
					o.settings = append(o.settings, setting{i, value})
				}
			}
		}
		return forms
	}
	var combine func(chosen, rest []setting)
	combine = func(chosen, rest []setting) {
		if len(chosen) == n {
			try(chosen...)
			return
		}
		for i, s := range rest {
			if len(chosen) == 0 || s.operand > chosen[len(chosen)-1].operand {
				combine(append(chosen, s), rest[i+1:])
			}
		}
	}
	combine(nil, o.settings)
	return forms
}

func families(forms []*Form) (all []Family) {
	for _, form := range forms {
		signature := form.Signature()
		i := slices.IndexFunc(all, func(f Family) bool { return f.Signature == signature })
		if i < 0 {
			i, all = len(all), append(all, Family{Signature: signature})
		}
		all[i].Forms = append(all[i].Forms, form)
	}
	return all
}

// Kin lists the forms that reach other lanes as the given one does.
func (c *Catalog) Kin(form *Form) []Family {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	kin, ok := c.kin[form]
	if !ok {
		var forms []*Form
		for _, in := range c.Processor.(target.Repertoire).Kin(c.scratch, form.Instr) {
			if other, _ := compile(c.Processor, c.scratch, in); other != nil {
				forms = append(forms, other)
			}
		}
		kin = families(forms)
		c.kin[form] = kin
	}
	return kin
}

// someLiteral is an inline constant of no source.
const someLiteral = 0x1234

// NeedsMove reports whether a constant for that source must first be put in a register.
func (c *Catalog) NeedsMove(form *Form, source int, value uint64) bool {
	key := term.Mix(term.Mix(uint64(form.Instr.Op), uint64(source)), value)
	known, ok := c.moves.Load(key)
	if !ok {
		c.mutex.Lock()
		known = !c.takes(form, source, value)
		c.mutex.Unlock()
		c.moves.Store(key, known)
	}
	return known.(bool)
}

// takes reports whether the source can be an immediate, if all others are vector registers where they can be.
func (c *Catalog) takes(form *Form, source int, value uint64) bool {
	if source >= len(form.Sources) || form.Instr.Op.IsStructural() || form.Sources[source].Operand == Implicit {
		return false
	}
	p, legality := c.Processor, c.Processor.(target.Legality)
	in := &mir.Instr{Op: form.Instr.Op, Operands: slices.Clone(form.Instr.Operands)}
	for i := range in.Explicit() {
		if !isField(p, in, i) && p.OperandClass(in.Op, i) != 0 {
			in.Operands[i] = mir.Use(c.registerFor(p.OperandClass(in.Op, i))).With(in.Operands[i].Flags & mir.Def)
		}
	}
	index := form.Sources[source].Operand
	constant, ok := legality.Immediate(in.Op, index, value)
	in.Operands[index] = constant
	return ok && legality.Check(c.scratch, in) == nil
}

func (c *Catalog) registerFor(class mir.Class) mir.Reg {
	p := c.Processor
	if p.ClassBank(class) == 0 {
		class = c.ClassOf(Type{Kind: Vector, Bits: p.ClassBits(class)})
	}
	return c.scratch.NewReg(mir.RegInfo{Class: class})
}

// ClassOf is the usual class of a register of that type.
func (c *Catalog) ClassOf(t Type) mir.Class {
	bank := c.Processor.PhysBank(c.Processor.Exec())
	if t.Kind == Vector {
		bank, _ = c.Processor.Bank("vgpr")
	}
	return c.Processor.ClassFor(bank, t.Bits)
}
