package main

import (
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/ddt/ddt/segment"
)

const versionHelp = "Print the version, the platform, and the kernels that this machine runs.\n"

func version(c console, args []string) error {
	if _, err := parseArgs(c, flag.NewFlagSet("version", flag.ContinueOnError), versionHelp, args); err != nil {
		return err
	}
	module := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		module = info.Main.Version
	}
	_, err := fmt.Fprintf(c.out, "ddt %s %s %s/%s, kernels %s\n", module, runtime.Version(), runtime.GOOS, runtime.GOARCH, segment.KernelTier())
	return err
}
