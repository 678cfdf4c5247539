package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"rwc"
	"rwc/dsl"
	"rwc/internal/check"
	"rwc/target"
	"rwc/target/amdgpu"
)

// verdictFlags are those that prove and fuzz share.
func verdictFlags() []cli.Flag {
	return slices.Concat(gpuFlags(), ruleFlags(), []cli.Flag{
		&cli.StringSliceFlag{Name: "rule", Usage: "only these `RULES`, by name"},
		&cli.BoolFlag{Name: "json", Usage: "print the verdicts as JSON"},
		jobsFlag(),
	})
}

func isPositive(d time.Duration) error {
	if d <= 0 {
		return errors.New("it must be more than zero")
	}
	return nil
}

// rulesToJudge lists the rules that -pass and -rule leave.
func rulesToJudge(c *cli.Command, loaded *rwc.Rules) (rules []*dsl.Rule, err error) {
	passes, err := rwc.ParsePasses(c.StringSlice("pass"))
	if err != nil {
		return nil, err
	}
	names := c.StringSlice("rule")
	for _, name := range names {
		if _, err := loaded.Library().PassOf(name); err != nil {
			return nil, err
		}
	}
	if rules, err = loaded.InPasses(passes); err != nil {
		return nil, err
	}
	rules = slices.DeleteFunc(rules, func(rule *dsl.Rule) bool { return len(names) > 0 && !slices.Contains(names, rule.Name) })
	if len(rules) == 0 {
		return nil, errors.New("there is no rule to check")
	}
	return rules, nil
}

// namedProcessors is the GPU that -mcpu names, or nil for one of each kind.
func namedProcessors(c *cli.Command) ([]target.Processor, error) {
	spec := gpuSpec(c)
	if spec.CPU == "" && spec.Features != "" {
		return nil, errors.New("-mattr needs -mcpu")
	}
	if spec.CPU == "" {
		return nil, nil
	}
	p, err := amdgpu.Target.Processor(spec)
	return []target.Processor{p}, err
}

// printVerdicts returns errFinding unless every rule passes.
func printVerdicts(c *cli.Command, results []check.Result) (err error) {
	if c.Bool("json") {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(results)
	} else {
		_, err = io.WriteString(os.Stdout, verdictTable(results))
	}
	if err == nil && slices.ContainsFunc(results, func(r check.Result) bool { return !r.Verdict.Passes() }) {
		return errFinding
	}
	return err
}

func verdictTable(results []check.Result) string {
	const indent = "          "
	var out strings.Builder
	counts := map[check.Verdict]int{}
	for _, r := range results {
		counts[r.Verdict]++
		fmt.Fprintf(&out, "%-9s %s: %s\n", r.Verdict, r.Rule, r.Detail())
		if c := r.Counterexample; c != nil {
			fmt.Fprintln(&out, indent+strings.Join(c.Lines(), "\n"+indent))
			for line := range strings.Lines(c.Function()) {
				fmt.Fprint(&out, indent+line)
			}
		}
	}
	var totals []string
	for _, verdict := range [...]check.Verdict{check.Proved, check.Tested, check.Refuted, check.Unproved, check.Untested} {
		if counts[verdict] > 0 {
			totals = append(totals, fmt.Sprintf("%d %s", counts[verdict], verdict))
		}
	}
	return out.String() + strings.Join(totals, ", ") + "\n"
}

// checkerBallast spaces out the collections of a checker, which makes gigabytes of short-lived terms.
func checkerBallast() []byte { return make([]byte, 192<<20) }
