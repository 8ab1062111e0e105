//go:build cgo && unix

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "contract.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

// What a reader's callback reads. It is wiped as soon as the reader is freed.
typedef struct {
  Bytes archive;
  atomic_int reads_until_failure;  // 0 means never
} Source;

// The reader of one archive that all threads use, and any may replace.
typedef struct {
  _Atomic(Reader *) reader;
  Source *source;
  pthread_mutex_t replacing;
} Shared;

typedef struct {
  pthread_t thread;
  const Bytes *archives;
  Shared *shared;
  const Case *cases;
  int n_cases, steps;
  unsigned seed;
} Worker;

static int read_at(void *ctx, uint64_t pos, uint8_t *data, size_t len) {
  Source *source = ctx;
  if (source->archive.data == NULL) abort();
  if (atomic_fetch_sub(&source->reads_until_failure, 1) == 1 || pos + len > source->archive.size) return -1;
  memcpy(data, (uint8_t *)source->archive.data + pos, len);
  return 0;
}

static Source *new_source(Bytes archive, int reads_until_failure) {
  Source *source = malloc(sizeof *source);
  *source = (Source){archive, reads_until_failure};
  return source;
}

static Reader *open_source(Source *source) { return FT(reader_open)((PaimonFtindexInputFile){source, read_at}); }

static void release(Reader *reader, Source *source) {
  FT(reader_free)(reader);
  if (source) *(void *volatile *)&source->archive.data = NULL;
  free(source);
}

// The only error allowed is one with the excuse in it.
static const char *search(Reader *reader, const Case *c, const char *excuse) {
  size_t want = c->ids.size / sizeof(int64_t), found;
  int64_t ids[want + 1];
  float scores[want + 1];
  if (client_search((uintptr_t)reader, c->query, c->limit, c->filter.size > 0, c->filter.data, c->filter.size, ids, scores,
                    want + 1, &found) != 0) {
    EXPECT(excuse && strstr(FT(last_error)(), excuse));
    return NULL;
  }
  EXPECT(found == want && memcmp(ids, c->ids.data, c->ids.size) == 0 && memcmp(scores, c->scores.data, c->scores.size) == 0);
  return NULL;
}

static const char *open_and_search(Bytes archive, const Case *c, int reads_until_failure) {
  const char *excuse = reads_until_failure ? "pread callback failed" : NULL;
  Source *source = new_source(archive, reads_until_failure);
  Reader *reader = open_source(source);
  EXPECT(reader || (excuse && strstr(FT(last_error)(), excuse)));
  const char *failure = reader ? search(reader, c, excuse) : NULL;
  release(reader, source);
  return failure;
}

// Frees the old reader while other threads may be searching it.
static const char *replace(Shared *shared, Bytes archive) {
  Source *source = new_source(archive, 0);
  Reader *reader = open_source(source);
  EXPECT(reader && FT(reader_prewarm)(reader) == 0);
  pthread_mutex_lock(&shared->replacing);
  release(atomic_exchange(&shared->reader, reader), shared->source);
  shared->source = source;
  pthread_mutex_unlock(&shared->replacing);
  return NULL;
}

static int count_bytes(void *total, const uint8_t *data, size_t len) {
  *(size_t *)total += len;
  return 0;
}

static const char *build(const char *text, bool finish) {
  size_t size = 0;
  Writer *writer = FT(writer_open)(NULL, NULL, 0);
  EXPECT(FT(writer_add_document)(writer, 0, text) == 0);
  EXPECT(!finish || (FT(writer_write_index)(writer, (PaimonFtindexOutputFile){&size, count_bytes, NULL}) == 0 && size > 0));
  FT(writer_free)(writer);
  return NULL;
}

static const char *step(Worker *w) {
  const Case *c = &w->cases[rand_r(&w->seed) % w->n_cases];
  Bytes archive = w->archives[c->archive];
  Shared *shared = &w->shared[c->archive];
  int percent = rand_r(&w->seed) % 100;
  if (percent < 2) return build(c->query, percent == 0);
  if (percent < 6) return replace(shared, archive);
  if (percent < 16) return open_and_search(archive, c, 1 + rand_r(&w->seed) % 8);
  if (percent < 40) return open_and_search(archive, c, 0);
  return search(shared->reader, c, "reader is closed");
}

static void *work(void *worker) {
  const char *failure = NULL;
  for (Worker *w = worker; !failure && w->steps > 0; w->steps--) failure = step(w);
  return (void *)failure;
}

const char *soak_round(const Bytes *archives, int n_archives, const Case *cases, int n_cases, int threads, int steps,
                       unsigned seed) {
  Shared shared[n_archives];
  for (int i = 0; i < n_archives; i++) {
    shared[i] = (Shared){.replacing = PTHREAD_MUTEX_INITIALIZER};
    EXPECT(replace(&shared[i], archives[i]) == NULL);
  }
  Worker workers[threads];
  for (int i = 0; i < threads; i++) {
    workers[i] = (Worker){.archives = archives, shared, cases, n_cases, steps, seed * threads + i};
    if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0) abort();
  }
  const char *failure = NULL;
  for (int i = 0; i < threads; i++) {
    void *result;
    pthread_join(workers[i].thread, &result);
    if (result) failure = result;
  }
  for (int i = 0; i < n_archives; i++) release(shared[i].reader, shared[i].source);
  return failure;
}

size_t heap_in_use(void) {
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
  struct mallinfo2 info = mallinfo2();
  return info.uordblks + info.hblkhd;
#else
  return 0;
#endif
}
