//go:build !purego

package scalarindex

import "golang.org/x/sys/cpu"

func init() {
	if cpu.X86.HasAVX2 {
		divert, narrow = divertAVX2, narrowAVX2
	}
}

// The kernels touch only their three strips, and so are safe for any bytes.

//go:noescape
func divertAVX2(dst, rows *strip, bits *stripBytes, flip uint64) bool

//go:noescape
func narrowAVX2(dst, rows *strip, bits *stripBytes, flip uint64) bool
