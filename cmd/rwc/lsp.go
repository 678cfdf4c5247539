package main

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/urfave/cli/v3"

	"rwc/internal/lsp"
	"rwc/rules"
	"rwc/target/amdgpu"
)

func lspCommand() *cli.Command {
	return &cli.Command{
		Name:  "lsp",
		Usage: "serve an editor on stdin and stdout",
		// Some editors pass this to every server.
		Flags: []cli.Flag{&cli.BoolFlag{Name: "stdio", Hidden: true}},
		Action: func(ctx context.Context, _ *cli.Command) error {
			editor := struct {
				io.ReadCloser
				io.Writer
			}{os.Stdin, os.Stdout}
			err := lsp.Serve(ctx, amdgpu.Target, rules.Shipped, editor, os.Stderr)
			if errors.Is(err, lsp.ErrNoShutdown) {
				// The protocol asks for status 1.
				return errFinding
			}
			return err
		},
	}
}
