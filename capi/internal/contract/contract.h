// The name of check number i, or NULL past the last.
const char *check_name(int i);

// Returns NULL, or the expectation that failed.
const char *check_run(int i);
