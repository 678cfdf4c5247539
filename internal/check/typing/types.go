package typing

import (
	"cmp"
	"slices"

	"rwc/dsl"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// cell is a virtual register of the type assignment.
type cell struct {
	reg   mir.Reg
	uses  []use
	group *group
}

// group is the cells that have one type.
type group struct {
	cells []*cell
	// shape is the type, or a scalar of the registers' width if they have none.
	shape  mir.Type
	typed  bool
	stated bool
}

func (s *Assignment) newCell() *cell {
	c := &cell{reg: s.Func.NewReg(mir.RegInfo{})}
	c.group = &group{cells: []*cell{c}}
	s.cells = append(s.cells, c)
	return c
}

// cellAt is the cell of an operand, or nil if that is no virtual register.
func (s *Assignment) cellAt(line *Line, i int) *cell {
	if o := &line.Operands[i]; o.IsVirtual() {
		return s.cells[o.Reg.Index()]
	}
	return nil
}

// stated is what the pattern says of the register; its definition has the last word.
func (c *cell) stated() (info mir.RegInfo) {
	for _, u := range c.uses {
		if shape := u.hole.Shape; u.hole.Sub == 0 {
			info.Type = cmp.Or(info.Type, shape.Type)
			if (shape.Class != 0 || shape.Bank != 0) && (u.isDef || info.Class == 0 && info.Bank == 0) {
				info.Class, info.Bank = shape.Class, shape.Bank
			}
		}
	}
	return info
}

// typeIndex groups the operands of a line that have one type, or is -1.
func (s *Assignment) typeIndex(line *Line, i int) int {
	desc := s.describe(line)
	switch {
	case line.IsPHI():
		return 0
	case !desc.Is(mir.Generic):
		return -1
	case s.signature(line).IsIntrinsic || len(desc.Operands) == 0:
		// Nothing says how these relate, and most intrinsics have one type throughout.
		if s.cellAt(line, i).stated().Type == 0 {
			return 0
		}
		return -1
	case desc.Is(mir.Variadic) && i < line.NumDefs():
		return desc.Operands[0].TypeIndex
	}
	return desc.Operands[min(i, len(desc.Operands)-1)].TypeIndex
}

func (s *Assignment) joinGroups(line *Line) {
	first := map[int]*cell{}
	for i := range line.Holes {
		c := s.cellAt(line, i)
		if c == nil || s.typeIndex(line, i) < 0 {
			continue
		}
		index := s.typeIndex(line, i)
		first[index] = cmp.Or(first[index], c)
		if g := first[index].group; g != c.group {
			for _, member := range c.group.cells {
				member.group, g.cells = g, append(g.cells, member)
			}
		}
	}
}

// chooseTypes asks for each group's type, and judges a line as soon as it has all of its own.
func (s *Assignment) chooseTypes() {
	for i := range s.Lines {
		s.joinGroups(&s.Lines[i])
	}
	chosen := map[*group]bool{}
	for i := range slices.Backward(s.Lines) {
		line := &s.Lines[i]
		for j := range line.Holes {
			if c := s.cellAt(line, j); c != nil && !chosen[c.group] {
				chosen[c.group] = true
				s.chooseType(c.group)
			}
		}
		s.require(func() bool { return s.isWellTyped(line) })
	}
}

func (s *Assignment) chooseType(g *group) {
	options := s.typeOptions(g)
	s.choose(len(options), func(answer int) bool {
		g.shape = options[answer]
		for _, c := range g.cells {
			info := mir.RegInfo{Type: g.shape}
			if !g.typed {
				info = mir.RegInfo{Class: s.Processor.ClassFor(s.scalarBank(), max(32, g.shape.Bits()))}
			}
			*s.Func.Reg(c.reg) = info
			if slices.ContainsFunc(c.uses, func(u use) bool { return !s.hasPart(g.shape.Bits(), u.hole.Sub) }) {
				return false
			}
		}
		return true
	})
}

func (s *Assignment) hasPart(bits int, sub mir.SubReg) bool {
	if sub == 0 {
		return true
	}
	offset, partBits := s.Processor.SubRegSpan(sub)
	return offset+partBits <= bits && partBits < bits
}

func (s *Assignment) typeOptions(g *group) []mir.Type {
	var stated mir.Type
	bits := 0
	for _, c := range g.cells {
		info := c.stated()
		stated = cmp.Or(stated, info.Type)
		if info.Class != 0 {
			bits = s.Processor.ClassBits(info.Class)
		}
		for _, u := range c.uses {
			g.typed = g.typed || s.describe(u.line).Is(mir.Generic)
			if class := s.Processor.OperandClass(u.line.Op, u.index); u.hole.Sub == 0 && class != 0 {
				bits = max(bits, s.Processor.ClassBits(class))
			}
		}
	}
	g.typed = g.typed || stated != 0 || bits == 0 && s.Expansion.Rule.Pass.Lowers()
	switch {
	case stated != 0:
		g.stated = true
		return []mir.Type{stated}
	case bits != 0:
		return []mir.Type{mir.Scalar(bits)}
	case !g.typed:
		return []mir.Type{mir.Scalar(32), mir.Scalar(64), mir.Scalar(96), mir.Scalar(128)}
	}
	s.open = append(s.open, g)
	return s.plausibleTypes()
}

// plausibleTypes are those common in legalized code, and any that a guard names.
func (s *Assignment) plausibleTypes() []mir.Type {
	s16, s32, s64 := mir.Scalar(16), mir.Scalar(32), mir.Scalar(64)
	types := []mir.Type{
		s32, s64, s16, mir.Scalar(1), mir.Scalar(96), mir.Scalar(128), mir.Scalar(256),
		mir.Vector(2, s16), mir.Vector(4, s16), mir.Vector(2, s64), mir.Vector(4, s64), mir.Vector(8, s64),
	}
	for _, n := range [...]int{2, 3, 4, 5, 8, 16} {
		types = append(types, mir.Vector(n, s32))
	}
	for space := range s.Processor.Scaffold().AddrSpaces {
		types = append(types, mir.Pointer(space, s.Processor.PointerBits(space)))
	}
	for _, guard := range s.Expansion.Guards {
		types = appendNamedTypes(types, s.Expansion, guard.Term)
	}
	return types
}

func appendNamedTypes(types []mir.Type, e *dsl.Expansion, t *term.Term) []mir.Type {
	for i, arg := range t.Args {
		types = appendNamedTypes(types, e, arg)
		if t.Op != term.OpEq || arg.Op != term.OpVar {
			continue
		}
		value, isConstant := t.Args[1-i].Constant()
		call := e.Inputs[arg.Value].Call
		if isConstant && value != 0 && call != nil && call.Hook.Result == target.Type && !slices.Contains(types, mir.Type(value)) {
			types = append(types, mir.Type(value))
		}
	}
	return types
}

// isWellTyped judges the types of a line, unless the pattern states them all.
func (s *Assignment) isWellTyped(line *Line) bool {
	types := slices.Grow(s.scratch[:0], len(line.Holes))
	s.scratch = types
	stated, typed := true, true
	for i := range line.Holes {
		o := line.Operands[i]
		c := s.cellAt(line, i)
		switch {
		case c != nil && o.Sub == 0:
			types, stated, typed = append(types, c.group.shape), stated && c.group.stated, typed && c.group.typed
		case o.IsReg():
			types, typed = append(types, mir.Scalar(s.Flow.Bits(o))), false
		case line.Roles[i] == Register && s.describe(line).Is(mir.Generic) && !s.signature(line).IsIntrinsic:
			return false
		}
	}
	desc := s.describe(line)
	switch {
	case stated:
		return true
	case line.Op == mir.COPY:
		return types[0] == types[1] || !typed && (types[0].Bits() == types[1].Bits() || s.namesCondition(line))
	case line.Op == mir.RegSequence:
		return s.piecesFit(line, types)
	case line.Op == mir.InsertSub:
		_, bits := s.Processor.SubRegSpan(mir.SubReg(line.Operands[3].Imm))
		return types[0] == types[1] && types[2].Bits() == bits && s.hasPart(types[0].Bits(), mir.SubReg(line.Operands[3].Imm))
	}
	return !desc.Is(mir.Generic) || s.Processor.IsLegalized(line.Op, types)
}

func (s *Assignment) namesCondition(line *Line) bool {
	return slices.ContainsFunc(line.Operands, func(o mir.Operand) bool { return o.Reg == s.Processor.Condition() })
}

func (s *Assignment) piecesFit(line *Line, types []mir.Type) bool {
	if len(line.Holes) != 2*len(types)-1 {
		return false
	}
	end := 0
	for i, piece := range types[1:] {
		offset, bits := s.Processor.SubRegSpan(mir.SubReg(line.Operands[2*i+2].Imm))
		if end = max(end, offset+bits); piece.Bits() != bits {
			return false
		}
	}
	return types[0].Bits() == end
}
