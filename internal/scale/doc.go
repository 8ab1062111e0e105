// Package scale holds the tests that build archives at full size and at the writer's limits.
// They measure the memory of their process, so they share it with no other test, and they
// run only under "make stress".
package scale
