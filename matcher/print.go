package matcher

import (
	"fmt"
	"slices"
	"strings"

	"rwc/mir"
)

// Text draws the tree as an indented outline. The root is i0, and each
// instruction that a question finds takes the next number.
func (t *Tree) Text(title string) string {
	var out strings.Builder
	out.WriteString(title + "\n")
	t.visit(func(v visit) {
		fmt.Fprintf(&out, "%s%s: %s\n", strings.Repeat("  ", v.depth+1), v.question, v.answer)
		for _, rule := range v.rules {
			fmt.Fprintf(&out, "%s=> %s\n", strings.Repeat("  ", v.depth+2), rule)
		}
	})
	return out.String()
}

// Graphviz draws the tree in the dot language.
func (t *Tree) Graphviz(title string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "digraph %q {\n  rankdir=LR\n  node [shape=box]\n  n0 [label=%[1]q]\n", title)
	t.visit(func(v visit) {
		label := strings.Join(append([]string{v.answer}, v.rules...), "\n=> ")
		fmt.Fprintf(&out, "  n%d [label=%q]\n  n%d -> n%d [label=%q]\n", v.id, label, v.parent, v.id, v.question)
	})
	out.WriteString("}\n")
	return out.String()
}

// visit is one node with the edge that leads to it.
type visit struct {
	id, parent, depth int
	question, answer  string
	rules             []string
}

func (t *Tree) visit(each func(visit)) {
	count := 0
	var descend func(n *node, v visit)
	descend = func(n *node, v visit) {
		count++
		v.id = count
		for _, variant := range n.accepts {
			v.rules = append(v.rules, variant.Rule.Name+t.partnersOf(variant))
		}
		v.rules = slices.Compact(v.rules)
		each(v)
		for _, b := range n.branches {
			// Symbols are ordered by a hash that differs from run to run.
			edges := slices.Clone(b.edges)
			slices.SortFunc(edges, func(x, y edge) int { return strings.Compare(x.label, y.label) })
			for _, e := range edges {
				i, _ := b.search(e.answer)
				descend(&b.edges[i].node, visit{parent: v.id, depth: v.depth + 1, question: b.text(t.target), answer: e.label})
			}
		}
	}
	for _, r := range t.roots {
		descend(t.nodeAt(r.opcode), visit{question: "opcode of i0", answer: t.target.OpcodeName(r.opcode)})
	}
}

// partnersOf names the roots that are looked for once the tree has found v.
func (t *Tree) partnersOf(v *Variant) (text string) {
	for _, line := range v.Partners {
		text += ", with a " + t.target.OpcodeName(v.Pattern[line].Opcode) + " above"
	}
	return text
}

func (q question) text(names mir.Names) string {
	if q.topic == writerOpcode {
		return fmt.Sprintf("writer of the $%s that i%d reads", names.PhysRegName(q.reg), q.instr)
	}
	format := [...]string{
		definerOpcode: "definer of %s",
		constantValue: "value of %s",
		isConstant:    "is %s constant",
		symbol:        "%s",
		typeOf:        "type of %s",
		bankOf:        "bank of %s",
	}[q.topic]
	return fmt.Sprintf(format, fmt.Sprintf("i%d[%d]", q.instr, q.operand))
}
