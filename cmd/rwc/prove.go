package main

import (
	"context"
	"runtime"
	"slices"

	"github.com/urfave/cli/v3"

	"rwc/internal/check/prove"
	"rwc/target/amdgpu"
)

func proveCommand() *cli.Command {
	return &cli.Command{
		Name:      "prove",
		Usage:     "prove rules with z3",
		ArgsUsage: "[RULES...]",
		Flags: slices.Concat(verdictFlags(), []cli.Flag{
			&cli.DurationFlag{Name: "timeout", Usage: "give z3 this `TIME` for each query", Value: prove.DefaultTimeout, Validator: isPositive},
			z3Flag(),
		}),
		Action: proveRules,
	}
}

func z3Flag() cli.Flag {
	return &cli.StringFlag{Name: "z3", Usage: "run this `PROGRAM` instead of the z3 on PATH", TakesFile: true}
}

func proveRules(ctx context.Context, c *cli.Command) error {
	loaded, err := loadRules(c, c.Args().Slice())
	if err != nil {
		return err
	}
	rules, err := rulesToJudge(c, loaded)
	if err != nil {
		return err
	}
	options := prove.Options{Solver: c.String("z3"), Timeout: c.Duration("timeout"), Jobs: c.Int("j")}
	if options.Processors, err = namedProcessors(c); err != nil {
		return err
	}
	defer runtime.KeepAlive(checkerBallast())
	progress := newProgress("proving")
	options.Progress = progress.show
	results, err := prove.Rules(ctx, amdgpu.Target, rules, options)
	if progress.clear(); err != nil {
		return err
	}
	return printVerdicts(c, results)
}
