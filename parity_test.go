package rwc_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rwc"
	"rwc/corpus"
	"rwc/dsl"
	"rwc/internal/testtool"
	"rwc/mir"
)

var llcPasses = map[dsl.Pass]string{
	dsl.Divergence: "amdgpu-global-isel-divergence-lowering",
	dsl.RegBank:    "regbankselect",
	dsl.Select:     "instruction-select",
	dsl.Peephole:   "peephole-opt",
}

// sameAsLLC runs a pass on text in rwc and in llc, and compares the bodies of the
// functions that both finish. It returns how many of those the pass changed.
func sameAsLLC(t *testing.T, pass dsl.Pass, name, text string) (changed int) {
	t.Helper()
	rules, err := rwc.LoadRules()
	if err != nil {
		t.Fatal(err)
	}
	file := parse(t, name, text)
	p, err := rwc.ProcessorFor(file.Functions[0], rwc.Options{}.GPU)
	if err != nil {
		t.Fatal(err)
	}
	llc := func(pass, text string) *mir.File {
		args := []string{"-mcpu=" + p.Spec().CPU, "-mattr=" + p.Spec().Features, "-run-pass=" + pass, "-global-isel-abort=0", "-verify-machineinstrs", "-x", "mir", "-o", "-"}
		if file.Module.Triple == "" {
			args = append(args, "-mtriple=amdgcn")
		}
		return parse(t, "llc's output", testtool.Run(t, "llc", text, args...))
	}
	theirs, compared := llc(llcPasses[pass], text), map[string]bool{}
	for _, f := range file.Functions {
		before := f.Body()
		if rules.Apply(f, rwc.Options{Passes: []dsl.Pass{pass}}) == nil && theirs.Function(f.Name).Props&mir.FailedISel == 0 {
			if compared[f.Name] = true; f.Body() != before {
				changed++
			}
		}
	}
	for _, f := range llc("none", file.String()).Functions {
		if diff := cmp.Diff(renumbered(theirs.Function(f.Name)), renumbered(f)); compared[f.Name] && diff != "" {
			t.Errorf("%s: -llc +rwc:\n%s", f.Name, diff)
		}
	}
	return changed
}

func parse(t *testing.T, name, text string) *mir.File {
	t.Helper()
	file, err := rwc.Parse(name, text)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

var virtualRegister = regexp.MustCompile(`%\d+\b`)

// renumbered is the lines of the body, with registers numbered by first mention.
func renumbered(f *mir.Function) []string {
	numbers := map[string]string{}
	return strings.Split(virtualRegister.ReplaceAllStringFunc(f.Body(), func(old string) string {
		if numbers[old] == "" {
			numbers[old] = fmt.Sprintf("%%%d", len(numbers))
		}
		return numbers[old]
	}), "\n")
}

func TestLoweringGivesLLCsResult(t *testing.T) {
	testtool.Need(t, "llc")
	for pass, folders := range map[dsl.Pass][]string{
		dsl.Divergence: {"corpus/legalized/", "corpus/lane_masks"},
		dsl.RegBank:    {"corpus/legalized/", "corpus/banks/"},
		dsl.Select:     {"corpus/banked/"},
	} {
		t.Run(string(pass), func(t *testing.T) {
			t.Parallel()
			changed := 0
			for _, file := range corpus.Shipped() {
				for _, folder := range folders {
					if strings.HasPrefix(file.Name, folder) {
						changed += sameAsLLC(t, pass, file.Name, file.Text)
					}
				}
			}
			if changed < 3 {
				t.Errorf("the pass changed only %d functions", changed)
			}
		})
	}
}

func TestCompareFoldingGivesLLCsResult(t *testing.T) {
	var text strings.Builder
	text.WriteString("# RUN: llc -mcpu=gfx900\n")
	count := 0
	add := func(bits int, producer, compare, constant string) {
		for _, reader := range []string{"", ", implicit %1"} {
			count++
			fmt.Fprintf(&text, "---\nname: f%d\nbody: |\n  bb.0:\n    %%0:sreg_%d = IMPLICIT_DEF\n    %%1:sreg_%[2]d = %s\n"+
				"    %s %%1, %s, implicit-def $scc\n    S_ENDPGM 0, implicit $scc%s\n...\n", count, bits, producer, compare, constant, reader)
		}
	}
	const setsSCC = ", implicit-def dead $scc"
	for _, relation := range []string{"EQ", "LG", "GE", "GT", "LE", "LT"} {
		for _, form := range []string{"S_CMP_%s_U32", "S_CMP_%s_I32", "S_CMPK_%s_U32", "S_CMPK_%s_I32"} {
			for _, mask := range []string{"1", "6", "64", "2147483648"} {
				for _, constant := range []string{"0", mask} {
					if len(constant) < 5 || !strings.Contains(form, "CMPK") {
						add(32, "S_AND_B32 %0, "+mask+setsSCC, fmt.Sprintf(form, relation), constant)
					}
				}
			}
			for _, producer := range []string{"S_LSHR_B32 %0, 3" + setsSCC, "S_CSELECT_B32 5, 0, implicit undef $scc"} {
				add(32, producer, fmt.Sprintf(form, relation), "0")
			}
		}
	}
	for _, compare := range []string{"S_CMP_EQ_U64", "S_CMP_LG_U64"} {
		for _, constant := range []string{"0", "8"} {
			add(64, "S_AND_B64 8, %0"+setsSCC, compare, constant)
			add(64, "S_XOR_B64 8, %0"+setsSCC, compare, constant)
		}
	}
	for _, producer := range []string{"S_ADD_I32 %0, 1", "S_MIN_U32 %0, 1", "S_ABS_I32 %0", "S_BCNT1_I32_B32 %0", "S_BFE_I32 %0, 65537", "S_NOT_B32 %0", "S_WQM_B32 %0"} {
		add(32, producer+setsSCC, "S_CMP_LG_U32", "0")
	}
	if changed := sameAsLLC(t, dsl.Peephole, "compares.mir", text.String()); changed < count/5 {
		t.Errorf("only %d of %d functions changed", changed, count)
	}
}
