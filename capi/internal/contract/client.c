//go:build cgo && unix

#include "_cgo_export.h"

static int read_at(void *ctx, uint64_t pos, uint8_t *data, size_t len) {
  return contractReadAt((uintptr_t)ctx, pos, data, len);
}

static int write_all(void *ctx, const uint8_t *data, size_t len) { return contractWrite((uintptr_t)ctx, (uint8_t *)data, len); }
static int flush(void *ctx) { return contractWrite((uintptr_t)ctx, NULL, 0); }

uintptr_t client_open_reader(uintptr_t src) {
  return (uintptr_t)FT(reader_open)((PaimonFtindexInputFile){(void *)src, read_at});
}

int client_search(uintptr_t reader, const char *query, size_t limit, bool filtered, const uint8_t *filter, size_t filter_len,
                  int64_t *ids, float *scores, size_t capacity, size_t *found) {
  Reader *r = (Reader *)reader;
  if (!filtered) return FT(reader_search)(r, query, limit, ids, scores, capacity, found);
  return FT(reader_search_with_roaring_filter)(r, query, limit, filter, filter_len, ids, scores, capacity, found);
}

int client_prewarm(uintptr_t reader) { return FT(reader_prewarm)((Reader *)reader); }
void client_free_reader(uintptr_t reader) { FT(reader_free)((Reader *)reader); }

uintptr_t client_open_writer(const char *key, const char *value) { return (uintptr_t)FT(writer_open)(&key, &value, 1); }
int client_add(uintptr_t writer, int64_t id, const char *text) { return FT(writer_add_document)((Writer *)writer, id, text); }

int client_write(uintptr_t writer, uintptr_t out) {
  return FT(writer_write_index)((Writer *)writer, (PaimonFtindexOutputFile){(void *)out, write_all, flush});
}

void client_free_writer(uintptr_t writer) { FT(writer_free)((Writer *)writer); }
