//go:build cgo && unix

// The entry points. They do what Go cannot: notice a fork, and keep an error for each thread.

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "_cgo_export.h"

static const char fork_message[] =
    "Tarn cannot run in a process forked after the library was loaded; start workers with spawn: "
    "in Python, multiprocessing.get_context(\"spawn\")";

static pthread_key_t last_error;
static bool forked;

static void note_fork(void) { forked = true; }

__attribute__((constructor)) static void start(void) {
  pthread_key_create(&last_error, free);
  pthread_atfork(NULL, NULL, note_fork);
}

// Takes over a message from malloc, or NULL for success.
static int status(char *error) {
  if (error == NULL) return 0;
  free(pthread_getspecific(last_error));
  pthread_setspecific(last_error, error);
  return -1;
}

// A forked child has none of the threads of Go's runtime, and would wait for them for ever.
#define GO(call) status(forked ? strdup(fork_message) : (call))

const char *paimon_ftindex_last_error(void) { return pthread_getspecific(last_error); }

PaimonFtindexWriterHandle *paimon_ftindex_writer_open(const char *const *keys, const char *const *values, size_t len) {
  uintptr_t handle = 0;
  GO(tarnWriterOpen((char **)keys, (char **)values, len, &handle));
  return (PaimonFtindexWriterHandle *)handle;
}

int paimon_ftindex_writer_add_document(PaimonFtindexWriterHandle *writer, int64_t row_id, const char *text) {
  return GO(tarnWriterAdd((uintptr_t)writer, row_id, (char *)text));
}

int paimon_ftindex_writer_add_document_fields(PaimonFtindexWriterHandle *writer, int64_t row_id,
                                              const char *const *field_names, const char *const *texts, size_t len) {
  return GO(tarnWriterAddFields((uintptr_t)writer, row_id, (char **)field_names, (char **)texts, len));
}

int paimon_ftindex_writer_write_index(PaimonFtindexWriterHandle *writer, PaimonFtindexOutputFile output) {
  return GO(tarnWriterWrite((uintptr_t)writer, (uintptr_t)output.ctx, (void *)output.write_fn, (void *)output.flush_fn));
}

void paimon_ftindex_writer_free(PaimonFtindexWriterHandle *writer) {
  if (!forked) status(tarnWriterFree((uintptr_t)writer));
}

PaimonFtindexReaderHandle *paimon_ftindex_reader_open(PaimonFtindexInputFile input) {
  uintptr_t handle = 0;
  GO(tarnReaderOpen((uintptr_t)input.ctx, (void *)input.pread_fn, &handle));
  return (PaimonFtindexReaderHandle *)handle;
}

int paimon_ftindex_reader_search(PaimonFtindexReaderHandle *reader, const char *query, size_t limit, int64_t *row_ids,
                                 float *scores, size_t capacity, size_t *result_len) {
  return GO(tarnReaderSearch((uintptr_t)reader, (char *)query, limit, false, NULL, 0, row_ids, scores, capacity,
                             result_len));
}

int paimon_ftindex_reader_search_with_roaring_filter(PaimonFtindexReaderHandle *reader, const char *query, size_t limit,
                                                     const uint8_t *filter, size_t filter_len, int64_t *row_ids,
                                                     float *scores, size_t capacity, size_t *result_len) {
  return GO(tarnReaderSearch((uintptr_t)reader, (char *)query, limit, true, (GoUint8 *)filter, filter_len, row_ids,
                             scores, capacity, result_len));
}

int paimon_ftindex_reader_prewarm(PaimonFtindexReaderHandle *reader) { return GO(tarnReaderPrewarm((uintptr_t)reader)); }

int paimon_ftindex_reader_read_metrics(PaimonFtindexReaderHandle *reader, PaimonFtindexReadMetrics *metrics) {
  return GO(tarnReaderMetrics((uintptr_t)reader, metrics));
}

void paimon_ftindex_reader_free(PaimonFtindexReaderHandle *reader) {
  if (!forked) tarnReaderFree((uintptr_t)reader);
}
