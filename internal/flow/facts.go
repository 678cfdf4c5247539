package flow

import (
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// A fact about a register holds in each lane that has written it, so no EXEC limits it. It
// outlasts rewrites, since they keep the values of the results that they replace.

// facts holds what has been worked out about the function's values.
type facts struct {
	*Flow
	bounds  *solver[term.Bounds]
	classes map[term.FloatClass]*solver[bool]
	// arguments and modeKey are read from the header when first needed.
	arguments                []target.BoundedArgument
	modeKey                  byte
	hasArguments, hasModeKey bool
}

func (fl *Flow) knownFacts() *facts {
	if fl.facts == nil {
		fl.facts = &facts{Flow: fl, bounds: &fl.scratch.bounds, classes: map[term.FloatClass]*solver[bool]{}}
		fl.facts.bounds.restart(fl, boundsDomain{fl.facts})
	}
	return fl.facts
}

// Bounds says what v may be in an active lane: all of it, or its low 64 bits.
func (fl *Flow) Bounds(v Value) term.Bounds {
	if v.IsImm() {
		if c, ok := fl.Constant(v); ok {
			// A 16-bit immediate stands where a whole register could.
			return term.Only(c.Bits, c.Value).Slice(0, max(c.Bits, 32))
		}
	}
	bits := fl.Bits(v.Operand)
	if bits == 0 {
		return term.Unbounded(64)
	}
	return fl.knownFacts().bounds.ofValue(v, 0, min(bits, 64))
}

// Avoids reports whether, in every active lane, the float of that many bits from bit low of v is outside the class.
func (fl *Flow) Avoids(v Value, low, bits int, class term.FloatClass) bool {
	if v.IsImm() {
		c, ok := fl.Constant(v)
		return ok && low+bits <= c.Bits && class.Has(term.Const(bits, c.Value>>low)).Is(0)
	}
	return fl.knownFacts().ofClass(class).ofValue(v, low, bits)
}

func (f *facts) ofClass(class term.FloatClass) *solver[bool] {
	if f.classes[class] == nil {
		f.classes[class] = &solver[bool]{Flow: f.Flow, domain: classDomain{f, class}}
	}
	return f.classes[class]
}

// ModeKey implements target.FloatSite.
func (f *facts) ModeKey() byte {
	if !f.hasModeKey {
		f.modeKey, f.hasModeKey = f.Processor.ModeKey(f.Func), true
	}
	return f.modeKey
}

// Avoids implements target.FloatSite.
func (f *facts) Avoids(in *mir.Instr, source target.Place, class term.FloatClass) bool {
	return f.ofClass(class).ofSource(in, source)
}

// IsAsOnEntry reports whether the physical register r is still as the function found it.
func (fl *Flow) IsAsOnEntry(r mir.Reg, at *mir.Instr) bool {
	entry := fl.Func.Blocks[0]
	return entry.First != nil && len(entry.Preds) == 0 && fl.Unchanged(mir.Use(r), entry.First, at)
}

type boundsDomain struct{ *facts }

func (boundsDomain) anything(bits int) term.Bounds       { return term.Unbounded(bits) }
func (boundsDomain) either(a, b term.Bounds) term.Bounds { return a.Either(b) }
func (boundsDomain) widened(a term.Bounds) term.Bounds   { return a.Aligned() }

func (boundsDomain) hopeful(entering, known term.Bounds) term.Bounds {
	limits := term.Unbounded(known.Bits)
	if known.SignedMin == known.Aligned().SignedMin {
		limits.SignedMin = entering.SignedMin
	} else {
		limits.SignedMax = entering.SignedMax
	}
	return known.Both(limits)
}

func (d boundsDomain) ofResult(p piece) term.Bounds {
	return d.Processor.Bounds(d.Func, p.def, p.place(), func(source target.Place) term.Bounds { return d.bounds.ofSource(p.def, source) })
}

func (d boundsDomain) ofArgument(r mir.Reg, low, bits int) term.Bounds {
	if !d.hasArguments {
		d.arguments, d.hasArguments = d.Processor.BoundedArguments(d.Func), true
	}
	whole := term.Unbounded(min(d.Processor.PhysBits(r), 64))
	for _, a := range d.arguments {
		if field := term.Between(a.Bits, 0, a.Max); a.Reg == r && a.Bits == whole.Bits {
			whole = whole.Both(field)
		} else if a.Reg == r {
			whole = whole.Both(term.Known{Zero: field.Zero << a.Low}.Bounds(whole.Bits))
		}
	}
	return whole.Slice(low, bits)
}

// classDomain says whether a float is surely outside a class.
type classDomain struct {
	*facts
	class term.FloatClass
}

func (classDomain) anything(int) bool                 { return false }
func (classDomain) either(a, b bool) bool             { return a && b }
func (classDomain) widened(bool) bool                 { return false }
func (classDomain) ofArgument(mir.Reg, int, int) bool { return false }

func (classDomain) hopeful(_, known bool) bool                    { return known }
func (classDomain) overEdge(_ *mir.Instr, _ int, known bool) bool { return known }

func (d classDomain) ofResult(p piece) bool {
	if d.Processor.Avoids(d.Func, p.def, p.place(), d.class, d.facts) {
		return true
	}
	// Integer instructions make floats too, as by a shift or a mask.
	bounds := d.bounds.ofPiece(p)
	return d.class.Has(term.Var(p.bits, 0)).Bounds(func(*term.Term) term.Bounds { return bounds }).Max == 0
}
