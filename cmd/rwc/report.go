package main

import (
	"context"
	"slices"

	"github.com/urfave/cli/v3"

	"rwc/corpus"
	"rwc/internal/report"
)

func reportCommand() *cli.Command {
	return &cli.Command{
		Name:      "report",
		Usage:     "write an HTML page of what each rule does to a corpus",
		ArgsUsage: "[RULES...] [CORPUS...]",
		Flags:     slices.Concat(gpuFlags(), ruleFlags(), []cli.Flag{outputFlag(), jobsFlag()}),
		Action:    writeReport,
	}
}

func writeReport(ctx context.Context, c *cli.Command) error {
	rulePaths, corpusPaths, err := rulesAndCorpus(c.Args().Slice())
	if err != nil {
		return err
	}
	options, err := runOptions(c)
	if err != nil {
		return err
	}
	rules, err := loadRules(c, rulePaths)
	if err != nil {
		return err
	}
	files, err := corpus.Load(corpusPaths...)
	if err != nil {
		return err
	}
	page, err := report.Build(ctx, rules, files, options, c.Int("j"))
	if err != nil {
		return err
	}
	return writeOutput(c, page.WriteHTML)
}
