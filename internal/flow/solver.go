package flow

import (
	"rwc/mir"
	"rwc/target"
)

// piece is at most 64 bits of an instruction's result.
type piece struct {
	def               *mir.Instr
	result, low, bits int
}

func (p piece) place() target.Place { return target.Place{Index: p.result, Low: p.low, Bits: p.bits} }

// domain is one kind of fact about values.
type domain[Fact comparable] interface {
	// anything holds of every value.
	anything(bits int) Fact
	either(a, b Fact) Fact
	// widened is a guess that a loop is likelier to keep.
	widened(Fact) Fact
	// hopeful is a guess within what is known, for a value that only grows or only shrinks from entering.
	hopeful(entering, known Fact) Fact
	ofResult(piece) Fact
	// overEdge adds to what is known of operand i of a PHI, given that control comes along its edge.
	overEdge(phi *mir.Instr, i int, known Fact) Fact
	// ofArgument is about a physical register as the function finds it.
	ofArgument(r mir.Reg, low, bits int) Fact
}

const (
	// How many instructions deep a question goes: in SSA code, where answers are kept, and elsewhere.
	depthInSSA, depthOutOfSSA = 256, 6
	// A loop's PHI gets exactGuesses tries, then widened ones, and then one that says nothing.
	exactGuesses = 2
	// redoFactor is how many answers may be taken back for each register, which keeps time linear.
	redoFactor = 16
)

// solver works out facts on demand, each once. At a loop's PHI it guesses a fact from the values
// that enter, and keeps what follows from the guess only if every trip round the loop bears it out.
type solver[Fact comparable] struct {
	*Flow
	domain domain[Fact]
	// trail lists the answers in order, and redone counts those taken back.
	trail         []answer[Fact]
	depth, redone int
	// latest has, for each virtual register, one more than the place in trail of the last answer about it.
	latest []int32
}

type answer[Fact comparable] struct {
	piece
	fact    Fact
	reg     int32
	earlier int32 // what latest held before
}

// restart forgets all, but keeps the memory.
func (s *solver[Fact]) restart(fl *Flow, d domain[Fact]) {
	s.forget(0)
	s.Flow, s.domain, s.depth, s.redone = fl, d, 0, 0
}

func (s *solver[Fact]) recall(p piece) *Fact {
	if reg := p.def.Operands[p.result].Reg; reg.IsVirtual() && reg.Index() < len(s.latest) {
		for at := s.latest[reg.Index()]; at != 0; at = s.trail[at-1].earlier {
			if known := &s.trail[at-1]; known.piece == p {
				return &known.fact
			}
		}
	}
	return nil
}

// ofSource gives the fact about a register source, as in's result sees it.
func (s *solver[Fact]) ofSource(in *mir.Instr, source target.Place) Fact {
	// With no lane active, a scalar result takes what an idle lane holds.
	if result := in.Operands[0]; result.IsReg() && s.IsPerLane(in.Operands[source.Index].Reg) && s.Processor.Storage(s.Func, result.Reg) == target.Uniform {
		return s.domain.anything(source.Bits)
	}
	return s.ofValue(ValueOf(in, source.Index), source.Low, source.Bits)
}

func (s *solver[Fact]) ofValue(v Value, low, bits int) Fact {
	if low+bits > s.Bits(v.Operand) {
		return s.domain.anything(bits)
	}
	source, origin := s.Source(v, nil)
	switch {
	case origin.Instr != nil:
		if origin.Sub != 0 {
			offset, _ := s.Processor.SubRegSpan(origin.Sub)
			low += offset
		}
		return s.ofPiece(piece{origin.Instr, origin.Result, low, bits})
	case source.IsPhysical() && !source.Is(mir.Undef) && source.At != nil && source.At.Block != nil && s.IsAsOnEntry(source.Reg, source.At):
		return s.domain.ofArgument(source.Reg, low, bits)
	}
	return s.domain.anything(bits)
}

func (s *solver[Fact]) ofPiece(p piece) Fact {
	if fact := s.recall(p); fact != nil {
		return *fact
	}
	inSSA := s.InSSA()
	if s.depth >= depthInSSA || !inSSA && (s.depth >= depthOutOfSSA || p.def.IsPHI()) {
		return s.domain.anything(p.bits)
	}
	var fact Fact
	if s.depth++; p.def.IsPHI() {
		fact = s.ofPHI(p)
	} else {
		fact = s.domain.ofResult(p)
	}
	if s.depth--; inSSA {
		s.keep(p, fact)
	}
	return fact
}

// keep is for SSA code, in which only a virtual register has an origin.
func (s *solver[Fact]) keep(p piece, fact Fact) {
	reg := p.def.Operands[p.result].Reg.Index()
	s.latest = append(s.latest, make([]int32, max(0, len(s.Func.Regs)-len(s.latest)))...)
	s.trail = append(s.trail, answer[Fact]{p, fact, int32(reg), s.latest[reg]})
	s.latest[reg] = int32(len(s.trail))
}

// forget takes back all but the first n answers.
func (s *solver[Fact]) forget(n int) {
	for i := len(s.trail) - 1; i >= n; i-- {
		s.latest[s.trail[i].reg] = s.trail[i].earlier
	}
	s.trail, s.redone = s.trail[:n], s.redone+len(s.trail)-n
}

func (s *solver[Fact]) ofPHI(p piece) Fact {
	anything := s.domain.anything(p.bits)
	// Only an irreducible cycle leads back here from the values that enter.
	s.keep(p, anything)
	own := len(s.trail) - 1
	guess, hasBackEdge := s.incoming(p, false)
	if !hasBackEdge {
		return guess
	}
	entering, kept := guess, len(s.trail)
	// try gives what a trip round the loop makes of the guess, and says whether that bears it out.
	try := func(guess Fact) (Fact, bool) {
		s.trail[own].fact = guess
		carried, _ := s.incoming(p, true)
		fact := s.domain.either(entering, carried)
		if fact != guess {
			s.forget(kept)
		}
		return fact, s.domain.either(guess, fact) == guess
	}
	for tries := 1; entering != anything && s.redone <= redoFactor*len(s.Func.Regs); tries++ {
		fact, holds := try(guess)
		if holds {
			if hope := s.domain.hopeful(entering, fact); hope != fact {
				s.forget(kept)
				if better, holds := try(hope); holds {
					return better
				}
			}
			return fact
		}
		switch guess = s.domain.either(guess, fact); {
		case tries > exactGuesses+1:
			guess = anything
		case tries >= exactGuesses:
			guess = s.domain.widened(guess)
		}
	}
	return anything
}

// incoming joins the values that a PHI gets over the back edges, or over the others, and reports whether it left any out.
func (s *solver[Fact]) incoming(p piece, overBackEdges bool) (fact Fact, leftOut bool) {
	phi, anything := p.def, s.domain.anything(p.bits)
	fact, isFirst := anything, true
	for i := 1; i+1 < len(phi.Operands); i += 2 {
		if from := s.Func.Block(int(phi.Operands[i+1].Imm)); s.Func.Dominators().Dominates(phi.Block, from) != overBackEdges {
			leftOut = true
		} else if isFirst || fact != anything {
			own := s.ofSource(phi, target.Place{Index: i, Low: p.low, Bits: p.bits})
			if overBackEdges {
				own = s.domain.overEdge(phi, i, own)
			}
			if isFirst {
				fact, isFirst = own, false
			}
			fact = s.domain.either(fact, own)
		}
	}
	return fact, leftOut
}
