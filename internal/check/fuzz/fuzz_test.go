package fuzz_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"rwc"
	"rwc/corpus"
	"rwc/dsl"
	"rwc/internal/check"
	"rwc/internal/check/fuzz"
	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu"
)

func verdicts(t *testing.T, text string, options fuzz.Options) []check.Result {
	t.Helper()
	rules, err := dsl.Parse(amdgpu.Target, "test.rules", text)
	if err != nil {
		t.Fatal(err)
	}
	options.ProcessorFor = func(f *mir.Function) (target.Processor, error) { return rwc.ProcessorFor(f, target.Spec{}) }
	results, err := fuzz.Rules(t.Context(), amdgpu.Target, rules, options)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

// With no GPU to build instances for, only the corpus tests the rules.
var corpusOnly = []target.Processor{}

const enablerAndCulprit = `
rule enabler {
  %r = S_SUB_I32 %x, 1
=>
  %r = S_ADD_I32 %x, -1
}
rule culprit {
  %t = S_ADD_I32 %x, -1
  %r = S_AND_B32 %t, %x
=>
  %r = COPY %x
}`

var kernel = []corpus.File{{Name: "kernel.mir", Text: `# RUN: llc -mcpu=gfx900
---
name: kernel
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $sgpr0, $sgpr1, $vgpr0_vgpr1
    %0:sreg_32 = COPY $sgpr0
    %1:sreg_32 = COPY $sgpr1
    %2:vreg_64 = COPY $vgpr0_vgpr1
    %3:sreg_32 = S_MUL_I32 %0, %1
    S_CMP_LT_U32 %0, %1, implicit-def $scc
    S_CBRANCH_SCC1 %bb.2, implicit $scc
  bb.1:
    %4:sreg_32 = S_XOR_B32 %3, 77, implicit-def dead $scc
    %5:sreg_32 = S_ADD_I32 %4, -1, implicit-def dead $scc
    %6:sreg_32 = S_AND_B32 %5, %4, implicit-def dead $scc
    %7:sreg_32 = S_SUB_I32 %6, 1, implicit-def dead $scc
    %8:vgpr_32 = COPY %7
    GLOBAL_STORE_DWORD %2, %8, 0, 0, implicit $exec
  bb.2:
    S_ENDPGM 0
...
`}}

func TestCorpusFailureIsBlamedAndShrunk(t *testing.T) {
	got := verdicts(t, enablerAndCulprit, fuzz.Options{Corpus: kernel, Processors: corpusOnly})
	if got[0].Verdict == check.Refuted || got[1].Verdict != check.Refuted {
		t.Fatalf("got %+v", got)
	}
	found := got[1].Counterexample
	f, err := mir.ParseFunction(found.MIR, amdgpu.Target)
	if err != nil {
		t.Fatal(err)
	}
	var opcodes []string
	for in := range f.Instrs() {
		opcodes = append(opcodes, f.OpcodeName(in))
	}
	if diff := cmp.Diff([]string{"COPY", "S_ADD_I32", "S_AND_B32", "S_ENDPGM"}, opcodes); diff != "" {
		t.Error(diff, found.MIR)
	}
	again := verdicts(t, enablerAndCulprit, fuzz.Options{Corpus: []corpus.File{{Name: "found.mir", Text: found.MIR}}, Processors: corpusOnly})
	if again[1].Verdict != check.Refuted || !strings.Contains(found.MIR, "culprit (test.rules:7:6)") {
		t.Errorf("the counterexample does not refute the rule again, or does not name it:\n%s", found.MIR)
	}
}

func TestMutationsReachWhatTheCorpusDoesNot(t *testing.T) {
	const rightFor77 = "rule r {\n%r = S_XOR_B32 %x, #k\n%s = S_ADD_I32 %r, #one\n=>\n%t = S_XOR_B32 %x, 77\n%s = S_SUB_I32 %t, 1\n}"
	var many []corpus.File
	for range 40 {
		many = append(many, kernel...)
	}
	if got := verdicts(t, rightFor77, fuzz.Options{Corpus: many, Processors: corpusOnly})[0]; got.Verdict != check.Refuted {
		t.Errorf("got %+v", got)
	}
}

func TestResultsDependOnTheSeedAndNotOnTheJobs(t *testing.T) {
	run := func(seed uint64, jobs int) []check.Result {
		return verdicts(t, enablerAndCulprit, fuzz.Options{Corpus: kernel, Seed: seed, Jobs: jobs})
	}
	if diff := cmp.Diff(run(7, 1), run(7, 5)); diff != "" {
		t.Error(diff)
	}
	if cmp.Equal(run(7, 1), run(8, 1)) {
		t.Error("two seeds gave the same run")
	}
}

func TestValueWronglyInScalarBankIsRefuted(t *testing.T) {
	const tables = "pass regbank\nbanks wrong for G_ADD {\nsgpr = _, _\n}\nbanks right for G_SUB {\nsgpr = sgpr, sgpr\nvgpr = vgpr, vgpr\n}"
	got := verdicts(t, tables, fuzz.Options{})
	if got[0].Verdict != check.Refuted || got[1].Verdict != check.Tested || got[1].Covered != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestUntestedSaysWhy(t *testing.T) {
	const pastRange = "%r = GLOBAL_LOAD_DWORD %address, 0, 0\nwhere generation() == 9\n=>\n%r = GLOBAL_LOAD_DWORD %address, 4096 + uses(%r), 0"
	for _, test := range []struct {
		body, reason string
		budget       time.Duration
	}{
		{body: "%r = S_AND_B32 %x, #k\nwhere #k > 5 && #k < 3\n=>\n%r = COPY %x", reason: "no instance was found"},
		{body: "%r = S_NOT_B32 %x\nwhere uses(%x) == 99\n=>\n%r = COPY %x", reason: "the guard `uses(%x) == 99` is false"},
		{body: pastRange, reason: "offset cannot be 4097"},
		{body: "%r = V_CUBEID_F32_e64 0, %a, 0, %b, 0, %c, 0, 0\n=>\n%r = COPY %a", reason: "no meaning for V_CUBEID_F32_e64"},
		{body: "%r = S_NOT_B32 %x\n=>\n%r = COPY %x", reason: "the time ran out", budget: time.Nanosecond},
	} {
		got := verdicts(t, "rule r {\n"+test.body+"\n}", fuzz.Options{Budget: test.budget})[0]
		if got.Verdict != check.Untested || !strings.Contains(got.Reason, test.reason) {
			t.Errorf("got %s: %s; want untested: %s", got.Verdict, got.Reason, test.reason)
		}
	}
}

func TestNarrowGuardsAreReachedWithAnySeed(t *testing.T) {
	const narrow = `rule r {
  %pair = REG_SEQUENCE %x, %subreg.sub0, _, %subreg.sub1
  %r = V_PK_MUL_F32 #picks, %pair, %rest...
  where (#picks & 12) == 0 && part_offset(%x) % 64 == 32 && !is_scalar(%x) && uses(%x) == 1
=>
  %second:vreg_64_align2 = REG_SEQUENCE %x, %subreg.sub1
  %r = inherit V_PK_MUL_F32 #picks | 12, %second, %rest...
}`
	for seed := range uint64(20) {
		if got := verdicts(t, narrow, fuzz.Options{Seed: seed})[0]; got.Verdict != check.Tested {
			t.Errorf("seed %d: %s: %s", seed, got.Verdict, got.Reason)
		}
	}
}
