package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/urfave/cli/v3"

	"rwc"
	"rwc/corpus"
	"rwc/internal/check"
	"rwc/internal/check/fuzz"
	"rwc/internal/output"
	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu"
)

func fuzzCommand() *cli.Command {
	return &cli.Command{
		Name:      "fuzz",
		Usage:     "run code before and after each rewrite, and compare",
		ArgsUsage: "[RULES...] [CORPUS...]",
		Flags: slices.Concat(verdictFlags(), []cli.Flag{
			&cli.Uint64Flag{Name: "seed", Usage: "pick the code and the inputs by this `NUMBER`"},
			&cli.DurationFlag{Name: "time", Usage: "go on for this `TIME`, such as 10m", DefaultText: "one round", Validator: isPositive},
			&cli.StringFlag{Name: "o", Usage: "write each counterexample to RULE.mir in this `FOLDER`", TakesFile: true},
		}),
		Action: fuzzRules,
	}
}

func fuzzRules(ctx context.Context, c *cli.Command) error {
	rulePaths, corpusPaths, err := rulesAndCorpus(c.Args().Slice())
	if err != nil {
		return err
	}
	loaded, err := loadRules(c, rulePaths)
	if err != nil {
		return err
	}
	rules, err := rulesToJudge(c, loaded)
	if err != nil {
		return err
	}
	options := fuzz.Options{Seed: c.Uint64("seed"), Budget: c.Duration("time"), Jobs: c.Int("j")}
	// The GPU flags describe the user's corpus, or else the instances: the shipped corpus names its own.
	var corpusGPU target.Spec
	if len(corpusPaths) > 0 {
		corpusGPU = gpuSpec(c)
	} else if options.Processors, err = namedProcessors(c); err != nil {
		return err
	}
	options.ProcessorFor = func(f *mir.Function) (target.Processor, error) { return rwc.ProcessorFor(f, corpusGPU) }
	if options.Corpus, err = corpus.Load(corpusPaths...); err != nil {
		return err
	}
	if options.Lowering, err = loaded.LoweringFor(rules); err != nil {
		return err
	}
	defer runtime.KeepAlive(checkerBallast())
	progress := newProgress("fuzzing")
	options.Progress = progress.show
	results, err := fuzz.Rules(ctx, amdgpu.Target, rules, options)
	if progress.clear(); err != nil {
		return err
	}
	if err := saveCounterexamples(c.String("o"), results); err != nil {
		return err
	}
	return printVerdicts(c, results)
}

func saveCounterexamples(folder string, results []check.Result) error {
	for _, result := range results {
		if folder == "" || result.Counterexample == nil {
			continue
		}
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
		path := filepath.Join(folder, result.Rule+".mir")
		err := output.Write(path, nil, func(w io.Writer) error {
			_, err := io.WriteString(w, result.Counterexample.MIR)
			return err
		})
		if err != nil {
			return err
		}
		fmt.Fprintln(os.Stderr, "wrote", path)
	}
	return nil
}
