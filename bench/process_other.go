//go:build !linux

package main

import "os/exec"

// startPinned pins nothing here, so a runtime's own threads may use other cores.
func startPinned(cmd *exec.Cmd, _ int) error { return cmd.Start() }

// peakMemory is not known here.
func peakMemory(int) (int64, error) { return 0, nil }
