package amdgpu

import (
	"slices"
	"strings"

	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu/isa"
)

// maxReaders bounds each look at the readers of a value.
const maxReaders = 16

func (p *processor) Overhead(code *target.Code, in *mir.Instr) target.Cost {
	d := isa.Describe(in.Op)
	switch {
	case d == nil || len(in.Operands) < len(d.Slots) || in.NumDefs() == 0 || !in.Operands[0].IsVirtual():
		return target.Cost{}
	case in.Op == mir.RegSequence:
		return p.tupleMoves(code, in)
	case (in.Op == scalarMove32 || in.Op == vectorMove32) && in.Operands[1].Kind == mir.ImmKind:
		if p.allFoldLiteral(code, in.Operands[0].Reg) {
			return target.Cost{}.Minus(p.plainCost(in.Op, 1))
		}
		return target.Cost{}
	}
	return p.tiedMoves(code, d, in)
}

// allFoldLiteral reports whether si-shrink-instructions will put the constant in r into all its readers.
func (p *processor) allFoldLiteral(code *target.Code, r mir.Reg) bool {
	readers := 0
	for reader, i := range code.Uses(r) {
		d := isa.Describe(reader.Op)
		if readers++; readers > maxReaders || d == nil || !d.In(isa.VALU) || i != d.Src[0] && (i != d.Src[1] || !p.opcode(d.Opcode).commutes) ||
			d.Index("sdst") >= 0 || !d.In(isa.VOP1|isa.VOP2) && !p.shrinks(code.Func, d, reader) || d.Src[2] >= 0 && d.Operands[d.Src[2]].TiedTo < 0 {
			return false
		}
		if other := d.Src[0] + d.Src[1] - i; d.Src[1] >= 0 && !p.isVGPR(code.Func, reader.Operands[other]) {
			return false
		}
	}
	return readers > 0
}

// tiedMoves charges for copying a tied source that is still needed afterwards.
func (p *processor) tiedMoves(code *target.Code, d *isa.Instr, in *mir.Instr) (cost target.Cost) {
	if !p.opcode(in.Op).mayNeedTiedMove && !(in.HasOwnTies() && !hasUntiedForm(d)) {
		return cost
	}
	for i, o := range in.Operands {
		if _, isOwnTie := in.OwnTies()[i]; !isOwnTie && (i >= len(d.Operands) || d.Operands[i].TiedTo < 0) || !o.IsVirtual() || o.Is(mir.Undef) {
			continue
		}
		source, def := p.coalesced(code, o)
		if def == nil || def.Op != mir.ImplicitDef && p.outlives(code, source, def, in) {
			cost = cost.Plus(p.moves(code.Func, o))
		}
	}
	return cost
}

// outlives reports whether the value that def gives to source is needed after reader, or in the next turn of a loop.
func (p *processor) outlives(code *target.Code, source mir.Operand, def, reader *mir.Instr) bool {
	if slices.Contains(code.Hoisted, def) && !slices.Contains(code.Hoisted, reader) {
		return true
	}
	return !code.Precedes(def, reader) && def.Block != nil && !slices.Contains(code.Added, def) || p.anyReader(code, source, 2, func(other *mir.Instr) bool {
		return other != reader && !code.Precedes(other, reader)
	})
}

// anyReader looks through copies, as deep as given, for a wanted reader of some of part.
func (p *processor) anyReader(code *target.Code, part mir.Operand, depth int, wanted func(*mir.Instr) bool) bool {
	readers := 0
	low, bits := p.span(code.Func, part)
	for reader, i := range code.Uses(part.Reg) {
		if readers++; readers > 4*maxReaders {
			return true
		}
		if otherLow, otherBits := p.span(code.Func, reader.Operands[i]); otherLow >= low+bits || low >= otherLow+otherBits {
			continue
		}
		if reader.Op == mir.COPY && reader.Operands[0].IsVirtual() && depth > 0 {
			if p.anyReader(code, mir.Use(reader.Operands[0].Reg), depth-1, wanted) {
				return true
			}
		} else if wanted(reader) {
			return true
		}
	}
	return false
}

func (p *processor) span(f *mir.Function, o mir.Operand) (low, bits int) {
	if o.Sub != 0 {
		return p.SubRegSpan(o.Sub)
	}
	return 0, target.RegBits(p, f, o)
}

// coalesced follows the copies that register allocation removes, and returns the definition that it ends at.
func (p *processor) coalesced(code *target.Code, o mir.Operand) (mir.Operand, *mir.Instr) {
	f := code.Func
	for range maxReaders {
		def := code.Def(o.Reg)
		if def == nil || def.Op != mir.COPY {
			return o, def
		}
		from := def.Operands[1]
		if !from.IsVirtual() || target.RegBank(p, f, from.Reg) != target.RegBank(p, f, o.Reg) {
			return o, def
		}
		if o.Sub != 0 {
			start, _ := p.span(f, from)
			low, bits := p.SubRegSpan(o.Sub)
			from.Sub, _ = p.SubRegAt(start+low, bits)
		}
		o = from
	}
	return o, nil
}

// tupleMoves charges for the pieces of a REG_SEQUENCE that cannot be computed in their places in it.
func (p *processor) tupleMoves(code *target.Code, tuple *mir.Instr) (cost target.Cost) {
	f := code.Func
	bank := target.RegBank(p, f, tuple.Operands[0].Reg)
	// placed says how far each source register lies from the start of the tuple.
	type placement struct {
		reg   mir.Reg
		shift int
	}
	placed := make([]placement, 0, maxReaders)
	for i := 1; i+1 < len(tuple.Operands); i += 2 {
		piece := tuple.Operands[i]
		if !piece.IsVirtual() || piece.Is(mir.Undef) || target.RegBank(p, f, piece.Reg) != bank {
			continue // Cost has charged for a change of bank
		}
		source, def := p.coalesced(code, piece)
		if def == nil || def.Op == mir.ImplicitDef {
			continue
		}
		at, _ := p.SubRegSpan(mir.SubReg(tuple.Operands[i+1].Imm))
		low, _ := p.span(f, source)
		place, isFree := placement{source.Reg, at - low}, false
		mustAlign := source.Sub == 0 && p.IsPerLane(bank) && p.gpu.Has(featureAlignedVGPRs)
		if from := def.Operands[len(def.Explicit())-1]; mustAlign && def.Op == mir.COPY && from.IsPhysical() && isa.RegBank(from.Reg) == bank {
			// The arguments are like the parts of one register.
			first, _ := isa.RegSpan(from.Reg)
			place = placement{mir.NoReg, at - first}
		}
		switch earlier := slices.IndexFunc(placed, func(other placement) bool { return other.reg == place.reg }); {
		case earlier >= 0:
			isFree = placed[earlier] == place
		case mustAlign && (place.reg == mir.NoReg && place.shift%64 != 0 || p.packsCarriedValue(code, tuple, def)):
		case source.Sub != 0:
			isFree = p.keepsAlignment(code, tuple, bank, place.shift) && !p.displaces(code, tuple, source, place.shift)
		case len(tuple.Operands) == 3 && f.NumUses(source.Reg) > maxReaders:
			isFree = true // many share this broadcast, and so any move that it needs
		default:
			isFree = !p.anyReader(code, source, 2, func(other *mir.Instr) bool { return other.Op == mir.RegSequence && !haveSamePieces(other, tuple) })
		}
		if isFree {
			placed = append(placed, place)
		} else {
			cost = cost.Plus(p.moves(f, piece))
		}
	}
	return cost
}

// packsCarriedValue reports whether a loop carries def's result and a packed instruction pairs it with a value
// that no loop does. The next turn's value then lies in another pair, and must be moved.
func (p *processor) packsCarriedValue(code *target.Code, tuple, def *mir.Instr) bool {
	isPacked := func(reader *mir.Instr) bool {
		d := isa.Describe(reader.Op)
		return d != nil && d.In(isa.VOP3P) && !d.In(isa.MAI)
	}
	isFresh := func(piece mir.Operand) bool {
		if !piece.IsVirtual() || piece.IsDef() {
			return false
		}
		_, other := p.coalesced(code, piece)
		return other != nil && !other.IsPHI() && other.Op != mir.ImplicitDef
	}
	return def.IsPHI() && target.BlockWeight(code.Func, def.Block) > 1 && slices.ContainsFunc(tuple.Operands, isFresh) &&
		p.anyReader(code, mir.Use(tuple.Operands[0].Reg), 2, isPacked)
}

// displaces reports whether the tuple, laid over the register of source with that shift, would overwrite a part that is still needed.
func (p *processor) displaces(code *target.Code, tuple *mir.Instr, source mir.Operand, shift int) bool {
	f, whole := code.Func, target.RegBits(p, code.Func, mir.Use(source.Reg))
	for i := 1; i+1 < len(tuple.Operands); i += 2 {
		at, bits := p.SubRegSpan(mir.SubReg(tuple.Operands[i+1].Imm))
		under, ok := p.SubRegAt(at-shift, bits)
		if !ok || at-shift+bits > whole || !tuple.Operands[i].IsVirtual() || tuple.Operands[i].Is(mir.Undef) {
			continue
		}
		other, def := p.coalesced(code, tuple.Operands[i])
		if low, _ := p.span(f, other); other.Reg == source.Reg && low == at-shift || def == nil {
			continue
		}
		// A part of another tuple has neighbours of its own, so only one of the two can stay in place.
		if other.Sub != 0 && other.Reg < source.Reg || p.anyReader(code, mir.UsePart(source.Reg, under), 2, func(reader *mir.Instr) bool {
			return reader != def && !code.Precedes(reader, def)
		}) {
			return true
		}
	}
	return false
}

// haveSamePieces holds of tuples that llc gives one register.
func haveSamePieces(a, b *mir.Instr) bool {
	return slices.EqualFunc(a.Operands[1:], b.Operands[1:], func(x, y mir.Operand) bool { return sameSource(&x, &y) })
}

// keepsAlignment knows that four or more scalars start at a multiple of four, if they are read together.
func (p *processor) keepsAlignment(code *target.Code, tuple *mir.Instr, bank mir.Bank, shift int) bool {
	if p.IsPerLane(bank) {
		return shift%64 == 0 || !p.gpu.Has(featureAlignedVGPRs)
	}
	for reader, i := range code.Uses(tuple.Operands[0].Reg) {
		if target.RegBits(p, code.Func, reader.Operands[i]) > 64 {
			return shift%128 == 0
		}
	}
	return shift%64 == 0
}

// moves is the cost of copying the register o within its bank.
func (p *processor) moves(f *mir.Function, o mir.Operand) target.Cost {
	dwords := (target.RegBits(p, f, o) + 31) / 32
	switch {
	case !p.IsPerLane(target.RegBank(p, f, o.Reg)):
		return p.plainCost(scalarMove32, (dwords+1)/2)
	case p.gpu.Has(featureGFX90A):
		dwords = (dwords + 1) / 2
	}
	return p.plainCost(vectorMove32, dwords)
}

// hasUntiedForm reports whether llc can turn d into an opcode whose result is apart from its sources.
func hasUntiedForm(d *isa.Instr) bool {
	return strings.Contains(d.Name, "MAC_") || d.In(isa.MAI|isa.WMMA)
}
