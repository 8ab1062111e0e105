package shardset

import "golang.org/x/sys/unix"

// bootID returns what the kernel drew at random when it started.
var bootID = func() (string, error) { return unix.Sysctl("kern.bootsessionuuid") }
