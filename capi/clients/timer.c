// Times any library that has Paimon's C interface.
//
//   timer LIBRARY build ARCHIVE PASSES ROWS [KEY VALUE]...
//   timer LIBRARY search ARCHIVE PASSES QUERIES LIMIT [FILTER]
//
// ROWS and QUERIES have one on each line. A build prints the seconds of each pass. A search prints a
// line for each query in each pass: seconds to open, search and close; reads; hits; best score.
// The first seconds printed include the loading of the library.

#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "../paimon_ftindex.h"

#define BIND(name) __typeof__(paimon_ftindex_##name) *name = dlsym(library, "paimon_ftindex_" #name)

static void *library;
static _Atomic long reads;
static double start;

typedef struct {
  char *start, *end;
} Bytes;

static Bytes load(const char *path) {
  struct stat info;
  FILE *file = fopen(path, "rb");
  if (!file || stat(path, &info) != 0) err(1, "%s", path);
  char *data = malloc(info.st_size);
  if (fread(data, 1, info.st_size, file) != (size_t)info.st_size) err(1, "%s", path);
  fclose(file);
  return (Bytes){data, data + info.st_size};
}

// Makes each line a string.
static Bytes load_lines(const char *path) {
  Bytes lines = load(path);
  for (char *end = lines.start; (end = memchr(end, '\n', lines.end - end));) *end = '\0';
  return lines;
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + t.tv_nsec * 1e-9;
}

static void check(int succeeded) {
  if (succeeded) return;
  BIND(last_error);
  errx(1, "%s", last_error());
}

static int write_file(void *file, const uint8_t *data, size_t len) { return fwrite(data, 1, len, file) != len; }
static int flush_file(void *file) { return fflush(file); }

static int read_file(void *fd, uint64_t pos, uint8_t *data, size_t len) {
  reads++;
  return pread(*(int *)fd, data, len, pos) != (ssize_t)len;
}

static void build(const char *archive, int passes, Bytes rows, char **pairs, int n) {
  BIND(writer_open);
  BIND(writer_add_document);
  BIND(writer_write_index);
  BIND(writer_free);
  const char *keys[n + 1], *values[n + 1];
  for (int i = 0; i < n; i++) keys[i] = pairs[2 * i], values[i] = pairs[2 * i + 1];
  while (passes-- > 0) {
    FILE *file = fopen(archive, "wb");
    if (!file) err(1, "%s", archive);
    PaimonFtindexWriterHandle *writer = writer_open(keys, values, n);
    check(writer != NULL);
    int64_t id = 0;
    for (char *row = rows.start; row < rows.end; row += strlen(row) + 1) check(writer_add_document(writer, id++, row) == 0);
    check(writer_write_index(writer, (PaimonFtindexOutputFile){file, write_file, flush_file}) == 0);
    writer_free(writer);
    printf("%.9f\n", now() - start);
    fclose(file);
    if (passes > 0) unlink(archive);  // or the next pass would time its truncation
    start = now();
  }
}

static void search(const char *archive, int passes, Bytes queries, size_t limit, Bytes filter) {
  BIND(reader_open);
  BIND(reader_search);
  BIND(reader_search_with_roaring_filter);
  BIND(reader_free);
  int fd = open(archive, O_RDONLY);
  if (fd < 0) err(1, "%s", archive);
  int64_t *ids = calloc(limit, sizeof *ids);
  float *scores = calloc(limit, sizeof *scores);
  while (passes-- > 0) {
    for (char *query = queries.start; query < queries.end; query += strlen(query) + 1) {
      size_t hits;
      PaimonFtindexReaderHandle *reader = reader_open((PaimonFtindexInputFile){&fd, read_file});
      check(reader != NULL);
      check(0 == (filter.start ? reader_search_with_roaring_filter(reader, query, limit, (uint8_t *)filter.start,
                                                                   filter.end - filter.start, ids, scores, limit, &hits)
                               : reader_search(reader, query, limit, ids, scores, limit, &hits)));
      reader_free(reader);
      printf("%.9f %ld %zu %.9g\n", now() - start, reads, hits, hits ? scores[0] : 0);
      reads = 0;
      start = now();
    }
  }
}

int main(int argc, char **argv) {
  int building = argc > 2 && strcmp(argv[2], "build") == 0;
  if (argc < (building ? 6 : 7)) errx(2, "too few arguments");
  Bytes lines = load_lines(argv[5]), filter = !building && argc > 7 ? load(argv[7]) : (Bytes){0};
  if (building) unlink(argv[3]);
  start = now();
  if (!(library = dlopen(argv[1], RTLD_NOW))) errx(1, "%s", dlerror());
  if (building) {
    build(argv[3], atoi(argv[4]), lines, argv + 6, (argc - 6) / 2);
  } else {
    search(argv[3], atoi(argv[4]), lines, atol(argv[6]), filter);
  }
}
