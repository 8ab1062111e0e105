//go:build !unix

package shardset

// lockFolder never calls alone, since it cannot tell whether another build is running.
func lockFolder(string, func()) (unlock func()) { return func() {} }
