// Package unnamed makes files that have no name, so that not even a crash leaves them behind.
// Only Linux has them.
package unnamed
