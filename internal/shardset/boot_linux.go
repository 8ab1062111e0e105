package shardset

import "os"

// bootID returns what the kernel drew at random when it started.
var bootID = func() (string, error) {
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(id), err
}
