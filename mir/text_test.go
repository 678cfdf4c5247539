package mir_test

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rwc/corpus"
	"rwc/internal/testtool"
	"rwc/mir"
	"rwc/target/amdgpu"
)

var update = flag.Bool("update", false, "rewrite the expected output")

func parse(t testing.TB, text string) *mir.File {
	t.Helper()
	file, err := mir.Parse("in.mir", text, amdgpu.Target)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func parseFunction(t testing.TB, text string) *mir.Function {
	t.Helper()
	f, err := mir.ParseFunction(text, amdgpu.Target)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func syntaxSample(t testing.TB) string { return readFile(t, "testdata/syntax.mir") }

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestPrint(t *testing.T) {
	const golden = "testdata/syntax.printed.mir"
	got := parse(t, syntaxSample(t)).String()
	if *update {
		if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	same(t, readFile(t, golden), got)
}

func TestBodiesPrintAsLLCPrintsThem(t *testing.T) {
	bodies := func(text string) []string {
		return regexp.MustCompile(`(?ms)^body: .*?^\.\.\.$`).FindAllString(text, -1)
	}
	reprint := func(text string) []string {
		return bodies(testtool.Run(t, "llc", text, "-mcpu=gfx900", "-run-pass=none", "-x", "mir", "-o", "-"))
	}
	for _, text := range []string{syntaxSample(t), readFile(t, "../corpus/unscheduled/divergence-gfx900.mir")} {
		sameLines(t, strings.Join(reprint(text), ""), strings.Join(bodies(parse(t, text).String()), ""))
	}
}

// What llc has printed, headers and all, comes back unchanged.
func TestDumpsPassThrough(t *testing.T) {
	for _, name := range []string{"late/atomics-gfx90a.mir", "allocated/integer-gfx900.mir", "legalized/float-gfx900.mir"} {
		text := testtool.Run(t, "llc", "", "-run-pass=none", "-o", "-", "../corpus/"+name)
		sameLines(t, text, parse(t, text).String())
	}
}

func sameLines(t *testing.T, want, got string) {
	t.Helper()
	same(t, strings.Split(want, "\n"), strings.Split(got, "\n"))
}

func TestCorpusIsKnownAndStable(t *testing.T) {
	for _, source := range corpus.Shipped() {
		file := parse(t, source.Text)
		for _, f := range file.Functions {
			if f.NumUnknown > 0 {
				t.Errorf("%s: %s has %d unknown instructions", source.Name, f.Name, f.NumUnknown)
			}
		}
		checkStable(t, file)
	}
}

// checkStable reads the output back. As with llc, a named register takes a number
// that the next reading closes up, so the second printing is the one that lasts.
func checkStable(t *testing.T, file *mir.File) {
	t.Helper()
	if len(file.Functions) == 0 {
		return
	}
	second := parse(t, file.String())
	same(t, len(file.Functions), len(second.Functions))
	if printed, again := second.String(), parse(t, second.String()).String(); printed != again {
		same(t, printed, again)
	}
}

func TestOtherReleasesPassThrough(t *testing.T) {
	const known = "%0:sreg_32 = S_MOV_B32 1"
	for _, line := range []string{
		"%1:sreg_32 = S_FUTURE_B32 killed %0, 5, implicit-def $scc",
		"%1:sreg_32 = nsw nofuture S_MOV_B32 %0",
		"$future7 = S_MOV_B32 %0",
		"%1:sreg_32 = S_MOV_B32 killed $future7",
		"%1:sreg_32 = COPY %0.future_half",
		"%1:future_32 = COPY %0",
		"%1:sreg_64 = REG_SEQUENCE %0, %subreg.future",
		"%1:sreg_32 = S_MOV_B32 %0, 0",
		"%1:sreg_32 = S_MOV_B32",
		"%1:sreg_32 = S_AND_B32 %0, %0",
		"S_MOV_B32 %0, 1",
	} {
		f := parseFunction(t, "liveins: $sgpr0, $future7\n"+known+"\n"+line)
		same(t, "  bb.0:\n    liveins: $sgpr0, $future7\n  \n    "+known+"\n    "+line+"\n", f.Body())
		if b := f.Blocks[0]; b.First.Op == mir.UnknownOpcode || b.Last.Op != mir.UnknownOpcode || f.NumUnknown != 1 {
			t.Errorf("%q should be the one unknown instruction", line)
		}
	}
}

func TestOlderReleasesGetNoRegisterFlags(t *testing.T) {
	const list = "registers:\n  - { id: 0, class: sreg_32, preferred-register: '' }\n"
	if got := parseFunction(t, "name: f\ntracksDebugUserValues: false\n"+list+"body: |\n").String(); !strings.Contains(got, list) {
		t.Errorf("the list changed:\n%s", got)
	}
}

func TestHeaderFollowsTheBody(t *testing.T) {
	f := parseFunction(t, "name: f\nnoPhis: true\nnoVRegs: true\nbody: |\n  bb.0:\n")
	same(t, mir.SSA|mir.NoVRegs, f.Props)
	f.Insert(f.Blocks[0], nil, f.NewInstr(mir.GPHI, mir.Result(f.NewReg(mir.RegInfo{Type: mir.Scalar(1)}))))
	f.Props |= mir.Selected
	for _, want := range []string{"noPhis:          false", "noVRegs:         false", "selected:        true", "{ id: 0, class: _,"} {
		if !strings.Contains(f.String(), want) {
			t.Errorf("no %q in\n%s", want, f)
		}
	}
}

func TestSetHeaderField(t *testing.T) {
	for before, want := range map[string]string{
		"":                                  "info:\n  b: 9\n",
		"info: { a: 1, c: { d: 2 } }\n":     "info:\n  a: 1\n  c: { d: 2 }\n  b: 9\n",
		"info:\n   b: 1\n   c:\n    d: 2\n": "info:\n   b: 9\n   c:\n    d: 2\n",
	} {
		f := parseFunction(t, "name: f\n"+before+"body: |\n")
		f.SetHeaderField("info", "b", "9")
		same(t, want, f.HeaderText("info"))
	}
}

func TestSSAIsComputed(t *testing.T) {
	for body, want := range map[string]bool{
		"%0:sreg_32 = S_MOV_B32 0":                   true,
		"%0:sreg_32 = S_MOV_B32 0\n%0 = S_MOV_B32 1": false,
		"undef %0.sub0:sreg_64 = S_MOV_B32 0":        false,
	} {
		same(t, want, parseFunction(t, body).Props&mir.SSA != 0)
	}
}

func TestHeaderAndIR(t *testing.T) {
	file := parse(t, syntaxSample(t))
	same(t, "amdgcn-amd-amdhsa", file.Module.Triple)
	same(t, "llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -run-pass=none -o - %s", file.Module.RunLine)

	f := file.Function("memory")
	info := f.Header("machineFunctionInfo")
	same(t, []bool{true, false, true}, []bool{
		info.Get("isEntryFunction").Bool(false), info.Get("mode").Get("ieee").Bool(true), info.Get("missing").Get("x").Bool(true),
	})
	same(t, 4, slices.Collect(f.Header("stack").Items())[0].Get("alignment").Int(0))
	same(t, "amdgpu_kernel", f.IR().CallingConv)

	type answer struct {
		Text string
		Flag bool
	}
	both := func(text string, flag bool) answer { return answer{text, flag} }
	same(t, answer{"+xnack", true}, both(f.IR().Attribute("target-features")))
	same(t, answer{"", true}, both(f.IR().Attribute("bare")))
	same(t, answer{"", true}, both(f.IR().Attribute("nounwind")))
	same(t, answer{}, both(f.IR().Attribute("target")))
	same(t, answer{"gfx900", true}, both(file.Function("constants").IR().Attribute("target-cpu")))
	same(t, answer{"ptr addrspace(4) noalias %0", true}, both(f.IR().Definition("%ir.0")))
	same(t, answer{"getelementptr i32, ptr addrspace(1) %in, i64 1, !amdgpu.uniform !0", false}, both(f.IR().Definition("%ir.next")))
}

func TestRevert(t *testing.T) {
	f := parse(t, syntaxSample(t)).Function("memory")
	read := f.String()
	f.Erase(f.Blocks[0].Last)
	f.Props |= mir.Selected
	f.Revert()
	same(t, read, f.String())

	f.Erase(f.Blocks[0].Last)
	f.Checkpoint()
	edited, line := f.String(), f.Blocks[0].Last.Line
	f.Erase(f.Blocks[0].Last)
	f.Revert()
	same(t, edited, f.String())
	same(t, line, f.Blocks[0].Last.Line)
}

func FuzzReadPrintRead(f *testing.F) {
	sample := syntaxSample(f)
	f.Add(sample)
	for document := range strings.SplitSeq(sample, "\n---") {
		f.Add("---" + document)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := mir.Parse("in.mir", text, amdgpu.Target)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "in.mir:") {
				t.Errorf("the error names no place: %v", err)
			}
			return
		}
		for _, f := range file.Functions {
			f.IR().Definition("%ir.0")
			f.Header("machineFunctionInfo").Get("mode").Get("ieee").Bool(true)
			f.Dominators()
			f.Cycles()
		}
		checkStable(t, file)
	})
}
