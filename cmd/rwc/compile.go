package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/urfave/cli/v3"

	"rwc"
	"rwc/target/amdgpu"
)

func compileCommand() *cli.Command {
	return &cli.Command{
		Name:      "compile",
		Usage:     "compile LLVM IR through llc, applying the rules on the way",
		ArgsUsage: "[RULES...] IN.ll",
		Flags: slices.Concat(gpuFlags(), ruleFlags(), []cli.Flag{
			outputFlag(),
			jobsFlag(),
			validateFlag(),
			&cli.BoolFlag{Name: "stats", Usage: "compare each function with llc's own code, on stderr"},
			&cli.StringFlag{
				Name: "filetype", Usage: "write this `TYPE`: asm or obj", DefaultText: "obj if -o ends in .o",
				Validator: func(name string) error {
					if name != "asm" && name != "obj" {
						return errors.New("it must be asm or obj")
					}
					return nil
				},
			},
			&cli.StringFlag{Name: "llc", Usage: "the `PROGRAM` to run", DefaultText: "llc-22 or llc on PATH", TakesFile: true},
			&cli.GenericFlag{Name: "Xllc", Usage: "give llc this `FLAG` too; may be repeated", Value: new(verbatimList)},
			&cli.DurationFlag{Name: "timeout", Usage: "stop a run of llc after this `TIME`; 0 is never", Value: 10 * time.Minute},
		}),
		Action: compile,
	}
}

// verbatimList is a repeated flag whose values, unlike a StringSliceFlag's, keep their commas.
type verbatimList []string

func (l *verbatimList) Set(value string) error { *l = append(*l, value); return nil }
func (l *verbatimList) String() string         { return "" }
func (l *verbatimList) Get() any               { return []string(*l) }

func compile(ctx context.Context, c *cli.Command) error {
	paths, inputPath, err := rulesAndInput(c, c.Args().Slice())
	if err != nil {
		return err
	}
	options := rwc.CompileOptions{
		StreamOptions: rwc.StreamOptions{Jobs: c.Int("j")},
		LLC:           rwc.LLC{Path: c.String("llc"), Flags: c.Value("Xllc").([]string), Timeout: c.Duration("timeout"), Warnings: os.Stderr},
		Object:        c.String("filetype") == "obj" || !c.IsSet("filetype") && filepath.Ext(c.String("o")) == ".o",
		Measure:       c.Bool("stats"),
	}
	if options.Options, err = runOptions(c); err != nil {
		return err
	}
	rules, err := loadRules(c, paths)
	if err != nil {
		return err
	}
	warnOfLowering(rules.Library(), paths)
	input, name, err := openInput(inputPath)
	if err != nil {
		return err
	}
	defer input.Close()
	ir, err := io.ReadAll(input)
	if err != nil {
		return err
	}
	var compiled *rwc.Compiled
	err = validated(c, &options.StreamOptions, func() (err error) {
		compiled, err = rules.Compile(ctx, name, string(ir), options)
		return err
	})
	if err != nil {
		return err
	}
	if options.Measure {
		printSummary(os.Stderr, compiled.Summary)
		printResources(os.Stderr, compiled.Before, compiled.After)
	}
	return writeOutput(c, func(out io.Writer) error {
		_, err := io.WriteString(out, compiled.Code)
		return err
	})
}

// printResources relies on both lists having the same functions in the same order.
func printResources(w io.Writer, before, after []amdgpu.Resources) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "\ninstructions\tbytes\tSGPRs\tVGPRs\tscratch\toccupancy\t  function\n")
	var oldTotal, newTotal amdgpu.Resources
	for i, was := range before[:min(len(before), len(after))] {
		is := after[i]
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t  %s\n", change(was.Instructions, is.Instructions), change(was.Bytes, is.Bytes),
			change(was.SGPRs, is.SGPRs), change(was.VGPRs, is.VGPRs), change(was.ScratchBytes, is.ScratchBytes),
			change(was.Occupancy, is.Occupancy), was.Function)
		oldTotal.Instructions, newTotal.Instructions = oldTotal.Instructions+was.Instructions, newTotal.Instructions+is.Instructions
		oldTotal.Bytes, newTotal.Bytes = oldTotal.Bytes+was.Bytes, newTotal.Bytes+is.Bytes
	}
	if len(before) > 1 {
		fmt.Fprintf(table, "%s\t%s\t\t\t\t\t  (total)\n", change(oldTotal.Instructions, newTotal.Instructions), change(oldTotal.Bytes, newTotal.Bytes))
	}
	table.Flush()
}

func change(before, after int) string {
	switch {
	case before < 0 || after < 0:
		return "-"
	case before == after:
		return strconv.Itoa(before)
	}
	return fmt.Sprintf("%d -> %d", before, after)
}
