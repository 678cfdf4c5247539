package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"rwc/dsl"
	"rwc/internal/output"
	"rwc/rules"
)

func fmtCommand() *cli.Command {
	return &cli.Command{
		Name:      "fmt",
		Usage:     "print rules in the canonical layout",
		ArgsUsage: "[RULES... | -]",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "w", Usage: "rewrite the files instead"},
			&cli.BoolFlag{Name: "l", Usage: "list the files whose layout differs; without -w, exit 1 if there are any"},
		},
		Action: runFmt,
	}
}

func runFmt(_ context.Context, c *cli.Command) error {
	paths := c.Args().Slice()
	if len(paths) == 0 {
		paths = []string{"-"}
	}
	if c.Bool("w") && (slices.Contains(paths, "-") || slices.ContainsFunc(paths, dsl.NamesShipped)) {
		return errors.New("-w needs files to rewrite")
	}
	files, err := dsl.FormatFiles(dsl.Sources{Paths: paths, Shipped: rules.Shipped}, os.Stdin)
	if err != nil {
		return err
	}
	var finding error
	for _, file := range files {
		switch {
		case !c.Bool("l") && !c.Bool("w"):
			_, err = fmt.Print(file.Text)
		case file.Changed && c.Bool("w"):
			err = output.Write(file.Name, nil, func(w io.Writer) error {
				_, err := io.WriteString(w, file.Text)
				return err
			})
		case file.Changed:
			finding = errFinding
		}
		if err == nil && file.Changed && c.Bool("l") {
			_, err = fmt.Println(file.Name)
		}
		if err != nil {
			return err
		}
	}
	return finding
}
