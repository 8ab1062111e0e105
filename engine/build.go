package engine

// BuildOptions are the means with which Merge and Convert write an archive. The archive
// does not depend on them.
type BuildOptions struct {
	// Threads is how many cores to use. Zero means all.
	Threads int
	// Memory is the budget in bytes, 400 MiB if zero. The rest goes to a temporary file.
	Memory int64
	// TempDir is where that file goes. Empty means the system's folder.
	TempDir string
}
