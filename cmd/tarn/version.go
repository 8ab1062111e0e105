package main

import (
	"runtime/debug"
	"strings"
)

// version is set for a release, by -ldflags '-X main.version=0.1.0'.
var version string

// currentVersion otherwise gives what the go command has recorded: the version that
// "go install" fetched or, in a checkout, one made from the commit.
func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	return version
}
