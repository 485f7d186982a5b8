// What the plain C tests share. `.ci/sanitize` builds each by the end of its name: *_test.c and
// *_fuzz.c under AddressSanitizer and UBSan, and *_threads.c under ThreadSanitizer.

#ifndef ACTX_TEST_CHECK_H
#define ACTX_TEST_CHECK_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                            \
  do {                                                                              \
    if (!(condition)) {                                                             \
      (void)fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition); \
      abort();                                                                      \
    }                                                                               \
  } while (0)

// A number below `limit`, the same on every run.
static inline uint32_t next_random(uint64_t* state, uint32_t limit) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(*state >> 33) % limit;
}

#endif
