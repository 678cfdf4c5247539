package target_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rwc/dsl"
	"rwc/mir"
	"rwc/rewrite"
)

const toyRules = `
rule multiply_by_shift {
  %r = MUL %x, #k
  where is_pow2(#k)
=>
  %r = SHL %x, log2(#k)
}

rule shift_and_add {
  %t = SHL %x, #n
  %r = ADD %t, %y
  where is_scale(#n)
=>
  %r = SHADD %x, #n, %y
}

rule multiply_twice {
  %t = MUL %x, #a
  %r = MUL %t, #b
=>
  %r = MUL %x, #a * #b
}
`

// The engine must serve a target that it meets only through the interfaces of this package.
func TestToyTarget(t *testing.T) {
	rules, err := dsl.Parse(toyModel("big"), "toy.rules", toyRules)
	if err != nil {
		t.Fatal(err)
	}
	const index = "%1:gpr = LI 4; %2:gpr = MUL %1, %0; %3:gpr = ADD %0, %2; $r0 = COPY %3"
	for _, c := range []struct{ name, cpu, before, after string }{
		{"rules chain, commute and see constants", "big", index, "%3:gpr = SHADD %0, 2, %0; $r0 = COPY %3"},
		{"a model lacks an opcode", "small", index, "%2:gpr = SHL %0, 2, implicit-def dead $flag; %3:gpr = ADD %0, %2; $r0 = COPY %3"},
		{
			"the target's hook says no", "big",
			"%1:gpr = SHL %0, 4, implicit-def dead $flag; %2:gpr = ADD %1, %0; $r0 = COPY %2", "",
		},
		{
			"a live flag is kept", "big",
			"CMP %0, 0, implicit-def $flag; %1:gpr = MUL %0, 8; %2:gpr = SEL %0, %1, implicit $flag; $r0 = COPY %2", "",
		},
		{
			"a wide constant gets a register", "big",
			"%1:gpr = MUL %0, 100; %2:gpr = MUL %1, 3; $r0 = COPY %2",
			"%3:gpr = LI 300; %2:gpr = MUL %0, %3; $r0 = COPY %2",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			f, want := toyFunction(t, c.before), c.after
			if want == "" {
				want = c.before
			}
			rewriter := rewrite.ForRules(rules...).NewRewriter(rewrite.Options{})
			if err := rewriter.Run(f, toyModel(c.cpu), rewrite.DefaultPasses(f)); err != nil {
				t.Fatal(err)
			}
			// Reading the text again numbers the registers of both in order of appearance.
			got, err := mir.ParseFunction(f.Body(), f.Names)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(toyFunction(t, want).Body(), got.Body()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func toyFunction(t *testing.T, lines string) *mir.Function {
	t.Helper()
	f, err := mir.ParseFunction(strings.ReplaceAll("%0:gpr = COPY $r0; "+lines+"; RET implicit $r0", "; ", "\n"), toyModel("big"))
	if err != nil {
		t.Fatal(err)
	}
	return f
}
