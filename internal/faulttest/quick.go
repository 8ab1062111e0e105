//go:build !stress

package faulttest

// Stress is true under "make stress", where sweeps leave nothing out.
const Stress = false
