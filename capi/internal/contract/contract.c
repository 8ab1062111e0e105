//go:build cgo && unix

#include "contract.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MATCH(words) "{\"match\":{\"query\":\"" words "\"}}"

enum { ROWS = 3000, THREADS = 16 };

typedef struct {
  uint8_t data[1 << 17];
  size_t size;
  int flushes;
} File;

typedef struct {
  int64_t ids[ROWS];
  float scores[ROWS];
  size_t n;
} Hits;

static int append(void *ctx, const uint8_t *data, size_t len) {
  File *file = ctx;
  if (len > sizeof file->data - file->size) return -1;
  memcpy(file->data + file->size, data, len);
  file->size += len;
  return 0;
}

static int flush(void *ctx) {
  ((File *)ctx)->flushes++;
  return 0;
}

static int read_at(void *ctx, uint64_t pos, uint8_t *data, size_t len) {
  const File *file = ctx;
  if (pos + len > file->size) return -1;
  memcpy(data, file->data + pos, len);
  return 0;
}

static int write_to(Writer *w, File *file) { return FT(writer_write_index)(w, (PaimonFtindexOutputFile){file, append, flush}); }
static Reader *open_file(File *file) { return FT(reader_open)((PaimonFtindexInputFile){file, read_at}); }

static int search(Reader *r, const char *query, size_t limit, Hits *hits) {
  return FT(reader_search)(r, query, limit, hits->ids, hits->scores, ROWS, &hits->n);
}

static int search_among(Reader *r, const uint8_t *filter, size_t len, Hits *hits) {
  return FT(reader_search_with_roaring_filter)(r, MATCH("lake"), 10, filter, len, hits->ids, hits->scores, ROWS, &hits->n);
}

// Row i holds "lake", "w" with i mod 100, and a word of the seed, which keeps archives apart in the cache.
static bool build(File *file, int seed) {
  Writer *w = FT(writer_open)(NULL, NULL, 0);
  bool ok = true;
  for (int i = 0; i < ROWS; i++) {
    char text[64];
    snprintf(text, sizeof text, "lake w%d seed%d", i % 100, seed);
    ok &= FT(writer_add_document)(w, i, text) == 0;
  }
  ok &= write_to(w, file) == 0;
  FT(writer_free)(w);
  return ok;
}

static const char *fields_and_options(File *file, Hits *hits) {
  const char *keys[] = {"text-fields", "stem", "some-key-of-paimon"}, *values[] = {"title,body", "false", "1"};
  const char *names[] = {"title", "body"}, *first[] = {"lakes", "tarn"}, *second[] = {"lake", "lakes and rivers"};
  Writer *w = FT(writer_open)(keys, values, 3);
  EXPECT(FT(writer_add_document_fields)(w, 1LL << 40, names, first, 2) == 0);
  EXPECT(FT(writer_add_document_fields)(w, 7, names, second, 2) == 0);
  EXPECT(write_to(w, file) == 0 && file->flushes == 1);
  FT(writer_free)(w);

  Reader *r = open_file(file);
  EXPECT(search(r, "{\"match\":{\"column\":\"title\",\"query\":\"lakes\"}}", SIZE_MAX, hits) == 0);
  EXPECT(hits->n == 1 && hits->ids[0] == 1LL << 40);
  EXPECT(hits->scores[0] > 0.69314f && hits->scores[0] < 0.69315f);  // ln 2
  FT(reader_free)(r);
  return NULL;
}

static const char *filters(File *file, Hits *hits) {
  static const uint8_t none[8], rows_5_and_9[] = {1, 0, 0, 0, 0, 0, 0, 0, 0,  0, 0, 0, 0x3a, 0x30, 0, 0,
                                                  1, 0, 0, 0, 0, 0, 1, 0, 16, 0, 0, 0, 5,    0,    9, 0};
  EXPECT(build(file, 0));
  Reader *r = open_file(file);
  EXPECT(search_among(r, rows_5_and_9, sizeof rows_5_and_9, hits) == 0);
  EXPECT(hits->n == 2 && hits->ids[0] == 5 && hits->ids[1] == 9);
  EXPECT(search_among(r, none, sizeof none, hits) == 0 && hits->n == 0);
  EXPECT_ERROR(search_among(r, rows_5_and_9, sizeof rows_5_and_9 - 1, hits), "Roaring");
  EXPECT_ERROR(search_among(r, NULL, 0, hits), "Roaring");
  EXPECT_ERROR(search_among(r, NULL, 8, hits), "filter is null");
  FT(reader_free)(r);
  return NULL;
}

static const char *bad_searches(File *file, Hits *hits) {
  EXPECT(build(file, 0));
  Reader *r = open_file(file);
  EXPECT_ERROR(search(r, MATCH("lake"), 0, hits), "limit");
  EXPECT_ERROR(search(r, NULL, 1, hits), "query is null");
  EXPECT_ERROR(search(r, "{\"mtach\":{}}", 1, hits), "mtach");
  EXPECT_ERROR(FT(reader_search)(r, MATCH("lake"), 1, NULL, NULL, 1, &hits->n), "row_ids");
  EXPECT_ERROR(FT(reader_search)(r, MATCH("lake"), 1, hits->ids, hits->scores, 1, NULL), "result_len");
  EXPECT_ERROR(FT(reader_search)(r, MATCH("w1"), 100, NULL, NULL, 0, &hits->n), "capacity");
  EXPECT(hits->n == ROWS / 100);
  EXPECT_ERROR(search(r, MATCH("lake"), 1, hits) == 0, "capacity");  // a success keeps the message
  FT(reader_free)(r);
  return NULL;
}

static const char *bad_writes(File *file, Hits *hits) {
  const char *key = "tokenizer", *value = "nonesuch", *null = NULL;
  EXPECT_ERROR(FT(writer_open)(&key, &value, 1) == NULL, "nonesuch");
  EXPECT_ERROR(FT(writer_open)(&key, &null, 1) == NULL, "null");
  EXPECT_ERROR(FT(writer_open)(NULL, NULL, 1) == NULL, "null");
  Writer *w = FT(writer_open)(NULL, NULL, 0);
  EXPECT_ERROR(FT(writer_add_document)(w, -1, "lake"), "negative");
  EXPECT_ERROR(FT(writer_add_document)(w, 0, NULL), "text is null");
  EXPECT_ERROR(FT(writer_add_document_fields)(w, 0, NULL, NULL, 0), "empty");
  file->size = sizeof file->data;
  EXPECT_ERROR(write_to(w, file), "write callback failed");
  EXPECT_ERROR(FT(writer_add_document)(w, 0, "lake"), "finished");
  FT(writer_free)(w);
  return NULL;
}

static const char *bad_files(File *file, Hits *hits) {
  file->size = 64;
  EXPECT_ERROR(open_file(file) == NULL, "invalid storage format");
  EXPECT_ERROR(FT(reader_open)((PaimonFtindexInputFile){0}) == NULL, "pread_fn is null");
  file->size = 0;
  EXPECT(build(file, -1));
  Reader *r = open_file(file);
  file->size = 0;
  EXPECT_ERROR(search(r, MATCH("lake"), 1, hits), "pread callback failed");
  FT(reader_free)(r);
  return NULL;
}

static const char *dead_handles(File *file, Hits *hits) {
  Writer *w = FT(writer_open)(NULL, NULL, 0);
  EXPECT(FT(writer_write_index)(w, (PaimonFtindexOutputFile){file, append, NULL}) == 0);
  EXPECT_ERROR(FT(reader_prewarm)((Reader *)w), "not a reader");
  Reader *r = open_file(file);
  EXPECT(search(r, MATCH("lake"), 1, hits) == 0 && hits->n == 0);
  for (int twice = 0; twice < 2; twice++) {
    FT(writer_free)(w);
    FT(reader_free)(r);
  }
  FT(writer_free)(NULL);
  FT(reader_free)(NULL);
  EXPECT_ERROR(FT(writer_add_document)(w, 0, "lake"), "writer is closed");
  EXPECT_ERROR(search(r, MATCH("lake"), 1, hits), "reader is closed");
  EXPECT_ERROR(write_to(NULL, file), "writer is null");
  EXPECT_ERROR(FT(reader_prewarm)(NULL), "reader is null");
  return NULL;
}

static const char *prewarm_and_metrics(File *file, Hits *hits) {
  PaimonFtindexReadMetrics opened, warmed;
  static int runs;
  EXPECT(build(file, -2 - runs++));
  Reader *r = open_file(file);
  EXPECT(FT(reader_read_metrics)(r, &opened) == 0 && opened.pread_calls >= 2);
  EXPECT(FT(reader_prewarm)(r) == 0 && FT(reader_read_metrics)(r, &warmed) == 0);
  EXPECT(warmed.pread_calls > opened.pread_calls && warmed.pread_bytes > opened.pread_bytes);
  EXPECT_ERROR(FT(reader_read_metrics)(r, NULL), "metrics is null");
  FT(reader_free)(r);
  return NULL;
}

typedef struct {
  pthread_t thread;
  int number;
  Reader *shared;
  File file;
  Hits hits;
} Worker;

// Builds an archive, then searches it and the shared one for rows and errors that are the worker's own.
static const char *work(Worker *w) {
  char query[64], bad[64], mark[16];
  snprintf(query, sizeof query, MATCH("w%d"), w->number);
  snprintf(mark, sizeof mark, "x%dx", w->number);
  snprintf(bad, sizeof bad, "{\"%s\":{}}", mark);
  EXPECT(FT(last_error)() == NULL);
  EXPECT(build(&w->file, w->number));
  for (int i = 0; i < 200; i++) {
    Reader *own = open_file(&w->file);
    EXPECT(search(own, bad, 1, &w->hits) != 0);
    EXPECT(search(i % 2 ? own : w->shared, query, ROWS, &w->hits) == 0 && w->hits.n == ROWS / 100);
    for (size_t k = 0; k < w->hits.n; k++) EXPECT(w->hits.ids[k] == (int64_t)k * 100 + w->number);
    FT(reader_free)(own);
    EXPECT(strstr(FT(last_error)(), mark));
  }
  return NULL;
}

static void *start_work(void *worker) { return (void *)work(worker); }

static const char *many_threads(File *file, Hits *hits) {
  EXPECT(build(file, THREADS));
  Reader *shared = open_file(file);
  Worker *workers = calloc(THREADS, sizeof *workers);
  for (int i = 0; i < THREADS; i++) {
    workers[i].number = i, workers[i].shared = shared;
    EXPECT(pthread_create(&workers[i].thread, NULL, start_work, &workers[i]) == 0);
  }
  const char *failure = NULL;
  for (int i = 0; i < THREADS; i++) {
    void *result;
    pthread_join(workers[i].thread, &result);
    if (result) failure = result;
  }
  free(workers);
  FT(reader_free)(shared);
  return failure;
}

static const char *in_child(Reader *r, Hits *hits) {
  alarm(10);
  EXPECT_ERROR(search(r, MATCH("lake"), 1, hits), "spawn");
  EXPECT_ERROR(FT(writer_open)(NULL, NULL, 0) == NULL, "spawn");
  FT(reader_free)(r);
  return NULL;
}

static const char *forked_child(File *file, Hits *hits) {
  EXPECT(build(file, 0));
  Reader *r = open_file(file);
  pid_t child = fork();
  if (child == 0) _exit(in_child(r, hits) != NULL);
  int status;
  EXPECT(waitpid(child, &status, 0) == child && status == 0);
  EXPECT(search(r, MATCH("lake"), 1, hits) == 0 && hits->n == 1);
  FT(reader_free)(r);
  return NULL;
}

#define CHECK(name) {#name, name}

static const struct {
  const char *name;
  const char *(*run)(File *, Hits *);
} checks[] = {
    CHECK(fields_and_options), CHECK(filters),      CHECK(bad_searches),        CHECK(bad_writes),
    CHECK(bad_files),          CHECK(dead_handles), CHECK(prewarm_and_metrics), CHECK(many_threads),
    CHECK(forked_child),       {NULL, NULL},
};

const char *check_name(int i) { return checks[i].name; }

const char *check_run(int i) {
  File *file = calloc(1, sizeof *file);
  Hits *hits = calloc(1, sizeof *hits);
  const char *failure = checks[i].run(file, hits);
  free(file);
  free(hits);
  return failure;
}
