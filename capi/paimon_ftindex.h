/*
 * Tarn behind the C interface of Apache Paimon's full-text engine.
 *
 * A function returns 0 or a handle on success, and -1 or NULL on failure.
 * Strings are UTF-8 and end in NUL; invalid bytes are read as U+FFFD. No pointer that a
 * function is given is kept after it returns, except those in a PaimonFtindexInputFile.
 *
 * Threads may share a reader. A writer serves one call at a time, and refuses a second.
 * Freeing a handle waits for its calls to end, so its own callbacks must not free it.
 * In a child of fork(), every function that can fail does.
 */
#ifndef PAIMON_FTINDEX_H
#define PAIMON_FTINDEX_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Handles are not addresses. To use one that is NULL or freed is an error, and to free it does nothing. */
typedef struct PaimonFtindexWriterHandle PaimonFtindexWriterHandle;
typedef struct PaimonFtindexReaderHandle PaimonFtindexReaderHandle;

/* Where an archive goes, from front to back. Callbacks return 0 on success. */
typedef struct {
  void *ctx;
  int (*write_fn)(void *ctx, const uint8_t *data, size_t len);
  int (*flush_fn)(void *ctx); /* may be NULL */
} PaimonFtindexOutputFile;

/* Where an archive comes from. pread_fn reads exactly len bytes and returns 0, or fails.
 * Any thread may call it, and several at once, until the reader is freed. */
typedef struct {
  void *ctx;
  int (*pread_fn)(void *ctx, uint64_t pos, uint8_t *data, size_t len);
} PaimonFtindexInputFile;

/* What one reader has done. The cache belongs to the process, so the last two are 0. */
typedef struct {
  uint64_t pread_calls;
  uint64_t pread_ranges;
  uint64_t pread_bytes;
  uint64_t cache_hits;
  uint64_t cache_misses;
  uint64_t cache_evictions;
  uint64_t cached_blocks;
} PaimonFtindexReadMetrics;

/* The message of this thread's last failure, or NULL. It is valid until the thread's next failure. */
const char *paimon_ftindex_last_error(void);

/* Takes len index options. Keys that Tarn does not know are ignored. */
PaimonFtindexWriterHandle *paimon_ftindex_writer_open(const char *const *keys, const char *const *values, size_t len);

/* Adds a row to an index of one field. Ids are 0 or more, and distinct. */
int paimon_ftindex_writer_add_document(PaimonFtindexWriterHandle *writer, int64_t row_id, const char *text);

/* Adds a row of len values. A field may have several. */
int paimon_ftindex_writer_add_document_fields(PaimonFtindexWriterHandle *writer, int64_t row_id,
                                              const char *const *field_names, const char *const *texts, size_t len);

/* Writes the archive. The writer is then finished, whatever the result, and still has to be freed. */
int paimon_ftindex_writer_write_index(PaimonFtindexWriterHandle *writer, PaimonFtindexOutputFile output);

void paimon_ftindex_writer_free(PaimonFtindexWriterHandle *writer);

PaimonFtindexReaderHandle *paimon_ftindex_reader_open(PaimonFtindexInputFile input);

/* Finds the best limit rows for a JSON query, best first. row_ids and scores have room for
 * capacity results. If that is too little, *result_len is set and the call fails. */
int paimon_ftindex_reader_search(PaimonFtindexReaderHandle *reader, const char *query, size_t limit, int64_t *row_ids,
                                 float *scores, size_t capacity, size_t *result_len);

/* The same, among the ids in a portable 64-bit Roaring bitmap of exactly filter_len bytes. */
int paimon_ftindex_reader_search_with_roaring_filter(PaimonFtindexReaderHandle *reader, const char *query, size_t limit,
                                                     const uint8_t *filter, size_t filter_len, int64_t *row_ids,
                                                     float *scores, size_t capacity, size_t *result_len);

/* Brings the dictionaries and the rows' lengths into the cache. */
int paimon_ftindex_reader_prewarm(PaimonFtindexReaderHandle *reader);

int paimon_ftindex_reader_read_metrics(PaimonFtindexReaderHandle *reader, PaimonFtindexReadMetrics *metrics);

void paimon_ftindex_reader_free(PaimonFtindexReaderHandle *reader);

#ifdef __cplusplus
}
#endif

#endif
