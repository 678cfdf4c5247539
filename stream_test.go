package rwc_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rwc"
	"rwc/corpus"
	"rwc/dsl"
	"rwc/target"
)

func TestStreamAgreesWithApplyForAnyNumberOfJobs(t *testing.T) {
	rules, err := rwc.LoadRules()
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range corpus.Shipped() {
		if !strings.HasSuffix(source.Name, "-gfx900.mir") {
			continue
		}
		file, err := rwc.Parse(source.Name, source.Text)
		if err != nil {
			t.Fatal(err)
		}
		unfinished := 0
		for _, f := range file.Functions {
			if rules.Apply(f, rwc.Options{}) != nil {
				unfinished++
			}
		}
		for _, jobs := range []int{1, 5} {
			var out strings.Builder
			summary, err := rules.Stream(t.Context(), &out, source.Name, strings.NewReader(source.Text), rwc.StreamOptions{Jobs: jobs})
			if err != nil {
				t.Fatal(err)
			}
			if out.String() != file.String() || len(summary.Unfinished) != unfinished {
				diff := cmp.Diff(strings.Split(file.String(), "\n"), strings.Split(out.String(), "\n"))
				t.Errorf("%s with %d jobs (-Apply +Stream):\n%s", source.Name, jobs, diff)
			}
		}
	}
}

func TestProcessorFor(t *testing.T) {
	const (
		run = "# RUN: llc -mtriple amdgcn--amdpal \\\n# RUN: -mcpu=gfx1010 -mattr=+wavefrontsize64 %s | x -mcpu=fiji\n# RUN: llc -mcpu=tahiti\n"
		ir  = "--- |\n  define void @f() #0 { ret void }\n  attributes #0 = { \"target-cpu\"=\"gfx1100\" \"target-features\"=\"+cumode\" }\n"
	)
	for _, c := range []struct {
		before      string
		flags, want target.Spec
	}{
		{run, target.Spec{}, target.Spec{Triple: "amdgcn--amdpal", CPU: "gfx1010", Features: "+wavefrontsize64"}},
		{run, target.Spec{CPU: "gfx1030"}, target.Spec{Triple: "amdgcn--amdpal", CPU: "gfx1030"}},
		{run + ir, target.Spec{}, target.Spec{Triple: "amdgcn--amdpal", CPU: "gfx1100", Features: "+cumode"}},
		{ir, target.Spec{Features: "-cumode"}, target.Spec{CPU: "gfx1100", Features: "+cumode,-cumode"}},
		{ir, target.Spec{CPU: "gfx900"}, target.Spec{CPU: "gfx900"}},
	} {
		file, err := rwc.Parse("in.mir", c.before+"---\nname: f\n")
		if err != nil {
			t.Fatal(err)
		}
		p, err := rwc.ProcessorFor(file.Functions[0], c.flags)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(c.want, p.Spec()); diff != "" {
			t.Errorf("%v on\n%s(-want +got):\n%s", c.flags, c.before, diff)
		}
	}
}

// A second run finds nothing left to do, though the first revisits only what it must.
func TestApplyReachesAFixedPoint(t *testing.T) {
	rules, err := rwc.LoadRules()
	if err != nil {
		t.Fatal(err)
	}
	options, rewritten := rwc.Options{Passes: []dsl.Pass{dsl.Peephole, dsl.Combine}}, 0
	for _, source := range corpus.Shipped() {
		for _, f := range parse(t, source.Name, source.Text).Functions {
			var bodies [3]string
			for i := range bodies {
				if bodies[i] = f.Body(); rules.Apply(f, options) != nil {
					t.Fatalf("%s: %s fails", source.Name, f.Name)
				}
			}
			if bodies[1] != bodies[0] {
				rewritten++
			}
			if diff := cmp.Diff(bodies[1], bodies[2]); diff != "" {
				t.Errorf("%s: a second run changes %s:\n%s", source.Name, f.Name, diff)
			}
		}
	}
	if rewritten == 0 {
		t.Error("nothing in the corpus was rewritten")
	}
}
