package matcher_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rwc/dsl"
	"rwc/internal/flow"
	"rwc/matcher"
	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu"
)

var opcodes = []string{"S_AND_B32", "S_OR_B32", "S_LSHL_B32", "S_SUB_I32", "S_MUL_I32", "S_CSELECT_B32"}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomRules writes n rules of one to three instructions, whose other operands
// are among the leaves. An empty leaf stands for a constant below limit.
func randomRules(random *rand.Rand, n, limit int, leaves ...string) string {
	var text strings.Builder
	for i := range n {
		leaf := func() string {
			if word := pick(random, leaves...); word != "" {
				return word
			}
			return fmt.Sprint(random.IntN(limit) - 1)
		}
		fmt.Fprintf(&text, "rule r%d {\n", i)
		last := "%a"
		for j := range 1 + random.IntN(3) {
			operands := []string{last, leaf()}
			random.Shuffle(2, func(a, b int) { operands[a], operands[b] = operands[b], operands[a] })
			last = fmt.Sprintf("%%t%d", j)
			fmt.Fprintf(&text, "  %s = %s %s, %s\n", last, pick(random, opcodes...), operands[0], operands[1])
		}
		fmt.Fprintf(&text, "=>\n  %s = S_MOV_B32 0\n}\n", last)
	}
	return text.String()
}

// randomCode writes n instructions that read recent values, some through copies and sequences.
func randomCode(random *rand.Rand, n int) string {
	var text strings.Builder
	text.WriteString("%0:sreg_32 = COPY $sgpr0\n")
	values := []string{"%0"}
	register := func() string { return values[max(0, len(values)-1-random.IntN(4))] }
	operand := func() string { return pick(random, register(), register(), fmt.Sprint(random.IntN(3)-1)) }
	for i := 1; i < n; i++ {
		value := fmt.Sprintf("%%%d", i)
		switch op := pick(random, opcodes...); random.IntN(10) {
		case 0:
			fmt.Fprintf(&text, "%s:sreg_32 = COPY %s\n", value, register())
		case 1:
			fmt.Fprintf(&text, "%s:sreg_32 = S_MOV_B32 %s\n", value, pick(random, "0", "1", "-1", "4294967295"))
		case 2:
			fmt.Fprintf(&text, "%s:sreg_64 = REG_SEQUENCE %s, %%subreg.sub0, %s, %%subreg.sub1\n", value, register(), register())
			value += pick(random, ".sub0", ".sub1")
		default:
			implicit := map[string]string{"S_MUL_I32": "", "S_CSELECT_B32": ", implicit $scc"}
			tail, special := implicit[op]
			if !special {
				tail = ", implicit-def $scc"
			}
			fmt.Fprintf(&text, "%s:sreg_32 = %s %s, %s%s\n", value, op, operand(), operand(), tail)
		}
		values = append(values, value)
	}
	return text.String()
}

func load(t testing.TB, rulesText, code string) ([]*dsl.Expansion, *flow.Flow) {
	t.Helper()
	rules, err := dsl.Parse(amdgpu.Target, "random.rules", rulesText)
	if err != nil {
		t.Fatal(err)
	}
	f, err := mir.ParseFunction(code, amdgpu.Target)
	if err != nil {
		t.Fatal(err)
	}
	p, err := amdgpu.Target.Processor(target.Spec{CPU: "gfx900"})
	if err != nil {
		t.Fatal(err)
	}
	var expansions []*dsl.Expansion
	for _, rule := range rules {
		expansions = append(expansions, rule.Expansions...)
	}
	fl := new(flow.Flow)
	fl.Reset(f, p)
	return expansions, fl
}

func compile(expansions []*dsl.Expansion) *matcher.Tree {
	var rules []*dsl.Rule
	for _, e := range expansions {
		rules = append(rules, e.Rule)
	}
	return matcher.Compile(amdgpu.Target, dsl.EntriesOf(slices.Compact(rules)...))
}

// matches describes, in order, each variant that matches at in and what it matched.
func matches(fl *flow.Flow, variants []*matcher.Variant, in *mir.Instr) (found []string) {
	var binding matcher.Binding
	for _, v := range variants {
		if _, ok := binding.Match(fl, v, in); ok {
			description := v.Rule.Name
			for _, matched := range binding.Instrs {
				description += fmt.Sprintf(" line %d", matched.Line)
			}
			found = append(found, description)
		}
	}
	return found
}

func TestTreeAgreesWithNaiveMatcher(t *testing.T) {
	deep := 0
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		expansions, fl := load(t, randomRules(random, 150, 3, "%a", "%b", "_", "#k", "#m", "%s:sgpr", "", ""), randomCode(random, 200))
		tree := compile(expansions)
		var search matcher.Search
		for in := range fl.Func.Blocks[0].Instrs() {
			want := matches(fl, matcher.Naive(amdgpu.Target, expansions, in.Op), in)
			if diff := cmp.Diff(want, matches(fl, matcher.InOrder(search.Candidates(tree, fl, in)), in)); diff != "" {
				t.Fatalf("seed %d, %s: -naive +tree:\n%s", seed, fl.Func.Format(in), diff)
			}
			for _, match := range want {
				if strings.Count(match, "line") == 3 {
					deep++
				}
			}
		}
	}
	if deep < 100 {
		t.Errorf("only %d matches of three instructions: the generators test too little", deep)
	}
}

func TestTreeSharesTests(t *testing.T) {
	expansions, _ := load(t, `
rule shift_out {
  %t = S_LSHL_B32 %x, 31
  %r = S_LSHL_B32 %t, 1
=>
  %r = COPY 0
}
rule shift_twice {
  %t = S_LSHL_B32 %x, #n
  %r = S_LSHL_B32 %t, 1
=>
  %r = S_LSHL_B32 %x, #n + 1
}`, "S_ENDPGM 0")
	const want = `shifts
  opcode of i0: S_LSHL_B32
    value of i0[2]: 1
      definer of i0[1]: S_LSHL_B32
        value of i1[2]: 31
          => shift_out
        is i1[2] constant: yes
          => shift_twice
`
	if diff := cmp.Diff(want, compile(expansions).Text("shifts")); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// BenchmarkRuleCount matches the same code against ever more rules. They differ
// in opcodes, shape and constants, so that few of them match at one place.
func BenchmarkRuleCount(b *testing.B) {
	const instrs = 10_000
	for _, n := range []int{50, 500, 5000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			rules := randomRules(rand.New(rand.NewPCG(1, 0)), n, 4096, "")
			expansions, fl := load(b, rules, randomCode(rand.New(rand.NewPCG(2, 0)), instrs))
			tree := compile(expansions)
			var search matcher.Search
			var binding matcher.Binding
			for in := range fl.Func.Instrs() {
				search.Candidates(tree, fl, in) // compiles the tree
			}
			for b.Loop() {
				for in := range fl.Func.Blocks[0].Instrs() {
					for _, v := range matcher.InOrder(search.Candidates(tree, fl, in)) {
						if _, ok := binding.Match(fl, v, in); ok {
							break
						}
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*instrs), "ns/instr")
		})
	}
}
