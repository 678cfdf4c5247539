package main

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/urfave/cli/v3"
)

func versionCommand() *cli.Command {
	return &cli.Command{
		Name:   "version",
		Usage:  "print the version of rwc and of the LLVM that it knows",
		Action: printVersion,
	}
}

func printVersion(context.Context, *cli.Command) error {
	version := "(unknown)"
	if build, ok := debug.ReadBuildInfo(); ok {
		version = build.Main.Version
	}
	_, err := fmt.Printf("rwc %s, for LLVM 22\n", version)
	return err
}
