package rwc_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"rwc"
	"rwc/corpus"
	"rwc/dsl"
	"rwc/internal/testtool"
	"rwc/rewrite"
)

func TestCorpusFiresEveryBankRule(t *testing.T) {
	rules, err := rwc.LoadRules()
	if err != nil {
		t.Fatal(err)
	}
	fired := map[*dsl.Rule]bool{}
	rewriter := rules.Engine().NewRewriter(rewrite.Options{OnRewrite: func(r *rewrite.Rewrite) { fired[r.Expansion.Rule] = true }})
	for _, file := range corpus.Shipped() {
		if !strings.HasPrefix(file.Name, "corpus/banks") {
			continue
		}
		for _, f := range parse(t, file.Name, file.Text).Functions {
			if err := rules.ApplyWith(rewriter, f, rwc.Options{Passes: []dsl.Pass{dsl.Divergence, dsl.RegBank}}); err != nil {
				t.Error(err)
			}
		}
	}
	all, err := rules.Of(dsl.RegBank)
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range all {
		if !fired[rule] {
			t.Errorf("%s (%s) never fires", rule.Name, rule.Pos)
		}
	}
}

// In corpus/banks, argument i of a function starts at register 16*i of its bank.
const registersPerArgument = 16

var argumentRegister = regexp.MustCompile(`[sv]gpr\d\d?(\b|_)`)

// inEveryBank repeats each function of a file with its arguments in every mix of SGPRs and VGPRs.
func inEveryBank(text string) string {
	var all strings.Builder
	for _, function := range strings.Split(text, "---\n")[1:] {
		_, liveIns, _ := strings.Cut(function, "liveins:")
		liveIns, _, _ = strings.Cut(liveIns, "\n")
		for mix := range 1 << strings.Count(liveIns, "$") {
			all.WriteString("---\n" + strings.Replace(argumentRegister.ReplaceAllStringFunc(function, func(name string) string {
				number, _ := strconv.Atoi(strings.Trim(name, "svgpr_"))
				return string("sv"[mix>>(number/registersPerArgument)&1]) + name[1:]
			}), "name: ", fmt.Sprintf("name: mix%d_", mix), 1))
		}
	}
	return all.String()
}

func TestEveryMixOfBanksGivesLLCsResult(t *testing.T) {
	testtool.Need(t, "llc")
	gpus := map[string][]string{
		"corpus/banks/gfx908.mir":  {"gfx700", "gfx803", "gfx908", "gfx90a"},
		"corpus/banks/gfx1200.mir": {"gfx1200", "gfx1250"},
	}
	for _, file := range corpus.Shipped() {
		for _, gpu := range gpus[file.Name] {
			t.Run(gpu, func(t *testing.T) {
				t.Parallel()
				mixes := inEveryBank(file.Text)
				changed := sameAsLLC(t, dsl.RegBank, file.Name, "# RUN: llc -mcpu="+gpu+"\n"+mixes)
				if want := strings.Count(mixes, "name: "); changed != want {
					t.Errorf("%d of %d functions got their banks", changed, want)
				}
			})
		}
	}
}
