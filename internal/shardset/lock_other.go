//go:build !linux && !darwin

package shardset

// lockFolder never calls alone, since it cannot tell whether another build is running.
func lockFolder(string, func(string)) (lock string, unlock func()) { return "", func() {} }
