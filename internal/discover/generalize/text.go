package generalize

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rwc/internal/discover/dag"
	"rwc/internal/discover/form"
	"rwc/mir"
	"rwc/term"
)

// Draft is a rewrite on its way to being a rule.
type Draft struct {
	*dag.Rewrite
	// Guards speak of the constants that have names, and of the GPU.
	Guards []string
	// atSite are the conditions that the rule could ask for.
	atSite dag.Conditions
	// zeroMasks has, by input, what the rule says in place of a mask of known zeros.
	zeroMasks [dag.MaxInputs]string
}

// NewDraft returns a rule that asks for all that was known of the inputs at the rewrite's site.
func NewDraft(r *dag.Rewrite) *Draft {
	d := &Draft{Rewrite: r.Clone(), atSite: r.Conditions}
	d.Conditions = dag.Conditions{}
	return d
}

func (d *Draft) clone() *Draft {
	return &Draft{Rewrite: d.Clone(), Guards: slices.Clone(d.Guards), atSite: d.atSite, zeroMasks: d.zeroMasks}
}

// NotFeeding is the draft for results that no instruction with one of those opcodes reads. A guard cannot spoil a proof.
func (d *Draft) NotFeeding(opcodes []string) *Draft {
	d = d.clone()
	for _, opcode := range opcodes {
		d.Guards = append(d.Guards, "!feeds(%r, "+opcode+")")
	}
	return d
}

// InputName is the rule's name for an input.
func InputName(i int) string { return "%" + string(rune('a'+i)) }

// Body is what stands between the rule's braces.
func (d *Draft) Body() string {
	var out strings.Builder
	for i := range d.Instrs {
		out.WriteString("  " + d.line(i, &d.Instrs[i]) + "\n")
	}
	for _, guard := range d.guards() {
		out.WriteString("  where " + guard + "\n")
	}
	out.WriteString("=>\n")
	for i := range d.Added {
		out.WriteString("  " + d.line(len(d.Instrs)+i, &d.Added[i]) + "\n")
	}
	switch isFlag := d.Type().Kind == form.Flag; {
	case len(d.Added) == 0 && isFlag:
		fmt.Fprintf(&out, "  keep %s\n", d.resultName(d.Out.Index, 0))
	case len(d.Added) == 0:
		fmt.Fprintf(&out, "  %%r = COPY %s\n", d.spell(d.Out, d.Type().Bits))
	}
	condition := "$" + d.Catalog.Processor.PhysRegName(d.Catalog.Processor.Condition())
	if d.Inverted {
		out.WriteString("  invert " + condition + "\n")
	} else if d.Type().Kind == form.Flag && d.Result > 0 {
		out.WriteString("  keep " + condition + "\n")
	}
	return out.String()
}

// Text is the whole rule.
func (d *Draft) Text(name string) string { return "rule " + name + " {\n" + d.Body() + "}\n" }

func (d *Draft) line(index int, in *dag.Instr) string {
	p, example := d.Catalog.Processor, in.Form.Instr
	var results, operands []string
	for i, o := range example.Explicit() {
		switch source := in.Form.SourceAt(i); {
		case i < example.NumDefs():
			results = append(results, d.resultName(index, i))
		case source >= 0:
			operands = append(operands, d.spell(in.Args[source], in.Form.Sources[source].Bits))
		case o.Kind == mir.SubRegKind:
			operands = append(operands, "%subreg."+p.SubRegName(mir.SubReg(o.Imm)))
		default:
			operands = append(operands, strconv.FormatInt(o.Imm, 10))
		}
	}
	if result := in.Form.Results[0]; example.Op.IsStructural() && results[0] != "_" {
		results[0] += ":" + p.ClassName(d.Catalog.ClassOf(result.Type))
	}
	if d.hidesFlag(index) {
		operands = append(operands, "implicit-def dead $"+p.PhysRegName(p.Condition()))
	}
	text := strings.TrimSpace(fmt.Sprint(in.Form.Flags(), " ", in.Form.Name, " ", strings.Join(operands, ", ")))
	if len(results) > 0 {
		text = strings.Join(results, ", ") + " = " + text
	}
	return text
}

// hidesFlag reports whether a matched instruction stands between an SCC and its reader in the pattern, though not in the code.
func (d *Draft) hidesFlag(index int) bool {
	if index >= len(d.Instrs) || !d.Instrs[index].Form.SetsFlag() {
		return false
	}
	return slices.ContainsFunc(d.Instrs[index+1:], func(reader dag.Instr) bool {
		i := reader.Form.SourceAt(form.Implicit)
		return i >= 0 && (reader.Args[i].Kind != dag.FromInstr || reader.Args[i].Index < index)
	})
}

func (d *Draft) resultName(index, result int) string {
	if d.Redefines && index == len(d.Instrs) && result == 0 {
		return d.resultName(0, 0)
	}
	isRead := d.Out.Kind == dag.FromInstr && d.Out.Index == index && len(d.Added) == 0
	d.EachRef(func(ref *dag.Ref, _ int, _ bool) {
		isRead = isRead || ref != &d.Out && ref.Kind == dag.FromInstr && ref.Index == index && ref.Result == result
	})
	switch root := len(d.Instrs) - 1; {
	case index == root && result == d.Result, index > root && index == d.Out.Index && result == d.Out.Result:
		return "%r"
	case !isRead:
		return "_"
	case index > root:
		return [...]string{"%new", "%new_carry"}[result] + ordinal(index-root-1, len(d.Added)-1)
	default:
		return [...]string{"%t", "%carry"}[result] + ordinal(index, root)
	}
}

// ordinal tells things apart if there are several.
func ordinal(i, count int) string {
	if count == 1 {
		return ""
	}
	return strconv.Itoa(i + 1)
}

func (d *Draft) spell(ref dag.Ref, bits int) string {
	p, name := d.Catalog.Processor, ""
	switch ref.Kind {
	case dag.Constant:
		if ref.Text != "" {
			return ref.Text
		}
		return number(ref.Constant, bits)
	case dag.Exec:
		return "$exec"
	case dag.FromInput:
		name = InputName(ref.Index)
	default:
		name = d.resultName(ref.Index, ref.Result)
	}
	if ref.Part.Sub != 0 {
		name += "." + p.SubRegName(ref.Part.Sub)
	}
	return name
}

// number spells small numbers in decimal, and the rest as bits.
func number(v uint64, bits int) string {
	if signed := term.Signed(v, bits); signed >= -256 && signed < 128 {
		return strconv.FormatInt(signed, 10)
	}
	return fmt.Sprintf("%#x", v)
}

func (d *Draft) guards() []string {
	guards := slices.Clone(d.Guards)
	for i, input := range d.Inputs {
		name, all := InputName(i), term.Mask(input.Bits)
		switch zero := input.Known.Zero; {
		case d.zeroMasks[i] != "":
			guards = append(guards, fmt.Sprintf("(~known_zero(%s) & %s) == 0", name, d.zeroMasks[i]))
		case zero != 0 && (all&^zero)&(all&^zero+1) == 0:
			guards = append(guards, fmt.Sprintf("~known_zero(%s) <= %s", name, number(all&^zero, 64)))
		case zero != 0:
			guards = append(guards, fmt.Sprintf("(~known_zero(%s) & %s) == 0", name, number(zero, 64)))
		}
		if input.Known.One != 0 {
			guards = append(guards, fmt.Sprintf("(~known_one(%s) & %s) == 0", name, number(input.Known.One, 64)))
		}
		for _, fact := range input.Facts {
			guards = append(guards, fmt.Sprintf(fact.Guard, name))
		}
		if d.movesToScalarUnit(i) {
			guards = append(guards, "is_scalar("+name+")")
		}
	}
	if d.Unused != 0 {
		guards = append(guards, fmt.Sprintf("(~unused_bits(%%r) & %s) == 0", number(d.Unused, 64)))
	}
	return slices.Concat(guards, d.Mode, d.Other, d.loopGuards(), d.useGuards())
}

// movesToScalarUnit reports whether an input that the pattern lets be a vector must be a scalar for the replacement.
func (d *Draft) movesToScalarUnit(input int) bool {
	readsAsScalar := func(in dag.Instr) bool {
		for i, arg := range in.Sources() {
			if arg.Kind == dag.FromInput && arg.Index == input && in.Form.Sources[i].Kind == form.Scalar {
				return true
			}
		}
		return false
	}
	isForwarded := d.Out.Kind == dag.FromInput && d.Out.Index == input && d.Type().Kind == form.Scalar
	return (isForwarded || slices.ContainsFunc(d.Added, readsAsScalar)) && !slices.ContainsFunc(d.Instrs, readsAsScalar)
}

// loopGuards make sure that what is to be hoisted can be, and that the root cannot, or the rule might undo itself.
func (d *Draft) loopGuards() (guards []string) {
	for _, in := range d.Added {
		for i, arg := range in.Sources() {
			isOld := arg.Kind == dag.FromInput || arg.Kind == dag.FromInstr && arg.Index < len(d.Instrs) || strings.HasPrefix(arg.Text, "%")
			if guard := "is_loop_invariant(" + d.spell(arg, in.Form.Sources[i].Bits) + ")"; in.IsHoisted && isOld && !slices.Contains(guards, guard) {
				guards = append(guards, guard)
			}
		}
	}
	if i := slices.IndexFunc(d.Inputs, func(input dag.Input) bool { return !input.IsInvariant }); guards != nil && i >= 0 {
		guards = append(guards, "!is_loop_invariant("+InputName(i)+")")
	}
	return guards
}

// useGuards make sure that enough of the matched instructions go for the rule to gain, so that it can be in no loop.
func (d *Draft) useGuards() (guards []string) {
	kept := d.Kept()
	spent := d.Price(d.All()&^kept) - d.Gain
	for _, in := range d.Added {
		if in.IsHoisted {
			// The engine may have no register to hoist it into.
			spent += dag.SlotPrice
		}
	}
	saved := d.Root().Saves
	for i := len(d.Instrs) - 2; i >= 0 && saved/dag.SlotPrice <= spent/dag.SlotPrice; i-- {
		in, name := &d.Instrs[i], d.resultName(i, 0)
		if kept.Has(i) {
			continue
		}
		switch saved += in.Saves; {
		case in.Readers == 0 || name == "_" || in.Saves < dag.SlotPrice:
		case in.Readers == 1:
			guards = append(guards, "one_use("+name+")")
		default:
			guards = append(guards, fmt.Sprintf("uses(%s) == %d", name, in.Readers))
		}
	}
	return guards
}
