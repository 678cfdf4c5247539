package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v3"

	"rwc/dsl"
	"rwc/internal/explain"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name:      "explain",
		Usage:     "show where a rule fires, and why not elsewhere",
		ArgsUsage: "RULE [RULES...] IN.mir",
		Flags: slices.Concat(gpuFlags(), ruleFlags(), []cli.Flag{
			&cli.BoolFlag{Name: "all", Usage: "show every place where only the root's opcode matches"},
		}),
		Action: explainRule,
	}
}

func explainRule(_ context.Context, c *cli.Command) error {
	if c.NArg() < 2 || filepath.Ext(c.Args().First()) == ".rules" {
		return fmt.Errorf("name a rule and the input: %s %s", c.FullName(), c.ArgsUsage)
	}
	paths, input, err := rulesAndInput(c, c.Args().Tail())
	if err != nil {
		return err
	}
	options, err := runOptions(c)
	if err != nil {
		return err
	}
	rules, err := loadRules(c, paths)
	if err != nil {
		return err
	}
	file, err := parseInput(input)
	if err != nil {
		return err
	}
	explanation, err := explain.Explain(rules, c.Args().First(), file, options)
	if err != nil {
		return err
	}
	// Without the shipped tables, no operand has the bank that a rule asks for.
	if rule, err := rules.Find(c.Args().First()); err == nil && rule.Pass == dsl.RegBank {
		defer remindOfShipped(paths)
	}
	return explanation.Print(os.Stdout, c.Bool("all"))
}
