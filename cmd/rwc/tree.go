package main

import (
	"context"
	"io"
	"slices"

	"github.com/urfave/cli/v3"

	"rwc"
	"rwc/dsl"
	"rwc/matcher"
	"rwc/target/amdgpu"
)

func treeCommand() *cli.Command {
	return &cli.Command{
		Name:      "tree",
		Usage:     "print the decision tree that the rules compile to",
		ArgsUsage: "[RULES...]",
		Flags: slices.Concat(ruleFlags(), []cli.Flag{
			outputFlag(),
			&cli.BoolFlag{Name: "dot", Usage: "write Graphviz instead of text"},
		}),
		Action: printTrees,
	}
}

func printTrees(_ context.Context, c *cli.Command) error {
	passes, err := rwc.ParsePasses(c.StringSlice("pass"))
	if err != nil {
		return err
	}
	rules, err := loadRules(c, c.Args().Slice())
	if err != nil {
		return err
	}
	all, err := rules.InPasses(passes)
	if err != nil {
		return err
	}
	return writeOutput(c, func(out io.Writer) error {
		for _, pass := range dsl.Passes() {
			own := slices.DeleteFunc(slices.Clone(all), func(rule *dsl.Rule) bool { return rule.Pass != pass || len(rule.Expansions) == 0 })
			if len(own) == 0 {
				continue
			}
			draw := (*matcher.Tree).Text
			if c.Bool("dot") {
				draw = (*matcher.Tree).Graphviz
			}
			if _, err := io.WriteString(out, draw(matcher.Compile(amdgpu.Target, dsl.EntriesOf(own...)), string(pass))); err != nil {
				return err
			}
		}
		return nil
	})
}
