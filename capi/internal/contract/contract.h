#include <stdbool.h>

#include "paimon_ftindex.h"

#define FT(name) paimon_ftindex_##name
#define STRING(x) #x
#define LINE(x) STRING(x)
#define EXPECT(ok) \
  if (!(ok)) return __FILE__ ":" LINE(__LINE__) ": expected " #ok
#define EXPECT_ERROR(failed, words) EXPECT((failed) && FT(last_error)() && strstr(FT(last_error)(), words))

typedef PaimonFtindexWriterHandle Writer;
typedef PaimonFtindexReaderHandle Reader;

// contract.c

// The name of check number i, or NULL past the last.
const char *check_name(int i);

// Returns NULL, or the expectation that failed.
const char *check_run(int i);

// client.c: the interface with handles and contexts as numbers, since Go allows no such pointers.

uintptr_t client_open_reader(uintptr_t src);
int client_search(uintptr_t reader, const char *query, size_t limit, bool filtered, const uint8_t *filter, size_t filter_len,
                  int64_t *ids, float *scores, size_t capacity, size_t *found);
int client_prewarm(uintptr_t reader);
void client_free_reader(uintptr_t reader);
uintptr_t client_open_writer(const char *key, const char *value);
int client_add(uintptr_t writer, int64_t id, const char *text);
int client_write(uintptr_t writer, uintptr_t out);
void client_free_writer(uintptr_t writer);

// soak.c

typedef struct {
  void *data;
  size_t size;
} Bytes;

// A search of one archive, and its answer.
typedef struct {
  int archive;
  const char *query;
  size_t limit;
  Bytes filter, ids, scores;
} Case;

// Starts threads that each take so many steps, and ends them. Returns NULL, or an expectation that failed.
const char *soak_round(const Bytes *archives, int n_archives, const Case *cases, int n_cases, int threads, int steps,
                       unsigned seed);

// The bytes that malloc has given out, or 0 where the system does not say.
size_t heap_in_use(void);
