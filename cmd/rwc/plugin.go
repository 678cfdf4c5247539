package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"rwc"
	"rwc/internal/plugin"
)

func pluginCommand() *cli.Command {
	return &cli.Command{
		Name:  "plugin",
		Usage: "print the path of the plugin for llc and clang, building it if need be",
		Description: `llc-22 -load "$(rwc plugin)" ...` + "\n" + `clang-22 -fplugin="$(rwc plugin)" ...` + "\n\n" +
			"The compiler then runs the rwc on PATH, with the shipped rules or those that $" + rulesVariable + " lists.",
		Flags: []cli.Flag{&cli.StringFlag{Name: "llc", Usage: "build it for the LLVM that this `PROGRAM` is part of", DefaultText: "that of llvm-config-22", TakesFile: true}},
		Action: func(ctx context.Context, c *cli.Command) error {
			if c.NArg() > 0 {
				return fmt.Errorf("plugin takes no arguments; list RULES in $%s when you compile", rulesVariable)
			}
			path, err := plugin.Path(ctx, c.String("llc"))
			if err == nil {
				_, err = fmt.Println(path)
			}
			return err
		},
	}
}

// rulesVariable lists RULES for the plugin, as PATH lists folders.
const rulesVariable = "RWC_RULES"

// serveCommand is what the plugin runs, with its socket for stdin.
func serveCommand() *cli.Command {
	return &cli.Command{
		Name:      "serve",
		Usage:     "answer the plugin; its -rwc-flag option gives these flags",
		ArgsUsage: "[RULES...]",
		Hidden:    true,
		Flags:     serveFlags(),
		Action: func(_ context.Context, c *cli.Command) error {
			if info, err := os.Stdin.Stat(); err != nil || info.Mode()&os.ModeSocket == 0 {
				return errors.New("only the plugin runs `rwc serve`; see `rwc plugin -h`")
			}
			// The plugin starts rwc before the compiler has read its options.
			configured := cli.Command{Name: c.FullName(), Flags: serveFlags(), Action: serve, OnUsageError: usageError, HideHelp: true}
			arguments, err := plugin.Arguments(os.Stdin)
			if err == nil {
				// With this command's context, it would be a subcommand.
				err = configured.Run(context.Background(), append([]string{"serve"}, arguments...))
			}
			if err == nil || err == io.EOF || plugin.IsHangUp(err) {
				return nil
			}
			// The compiler prints the message, unless it is gone.
			if rwc.FailCompiler(os.Stdin, err) != nil {
				return err
			}
			return errFinding
		},
	}
}

func serveFlags() []cli.Flag {
	stats := &cli.BoolFlag{Name: "stats", Usage: "list the rules that fire in each function, on stderr"}
	return append(ruleFlags(), validateFlag(), stats, traceFlag())
}

func serve(_ context.Context, c *cli.Command) (err error) {
	paths := c.Args().Slice()
	if len(paths) == 0 {
		paths = filepath.SplitList(os.Getenv(rulesVariable))
	}
	rules, err := loadRules(c, paths)
	if err != nil {
		return err
	}
	warnOfLowering(rules.Library(), paths)
	var options rwc.ServeOptions
	if options.Passes, err = rwc.ParsePasses(c.StringSlice("pass")); err != nil {
		return err
	}
	if c.Bool("trace") {
		options.Trace = os.Stderr
	}
	if c.Bool("validate") {
		options.Validate = new(rwc.Validator).Check
	}
	if c.Bool("stats") {
		options.Done = printFirings
	}
	_, err = rules.Serve(os.Stdin, options)
	return err
}

// printFirings writes one line at once, since other compilers may share stderr.
func printFirings(function string, summary *rwc.Summary) {
	var firings []string
	for _, rule := range slices.Sorted(maps.Keys(summary.Fired)) {
		firings = append(firings, fmt.Sprintf("%d %s", summary.Fired[rule].Count, rule))
	}
	if len(firings) > 0 {
		fmt.Fprintf(os.Stderr, "rwc: %s: %s\n", function, strings.Join(firings, ", "))
	}
}
