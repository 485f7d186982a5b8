// The trace's writer thread: every slice is written or counted, whenever the trace is closed.

#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "check.h"
#include "tracker/trace.h"

static uint64_t count_slices(const char* path) {
  FILE* file = fopen(path, "r");
  CHECK(file != NULL);
  uint64_t count = 0;
  char line[ACTX_SLICE_TEXT_MAX];
  while (fgets(line, sizeof(line), file) != NULL) count += strstr(line, "\"WORK\"") != NULL;
  CHECK(fclose(file) == 0);
  return count;
}

int main(void) {
  char path[] = "/tmp/actx-trace-XXXXXX";
  CHECK(close(mkstemp(path)) == 0);
  uint64_t random = 5;
  for (int round = 0; round < 20; round++) {
    actx_trace* trace;
    CHECK(actx_trace_open(path, &trace) == 0);
    uint64_t count = next_random(&random, 20000);
    for (uint64_t id = 0; id < count; id++) {
      actx_slice slice = {.name = "\"WORK\"", .id = id, .track = ACTX_TRACK_UNLABELLED};
      if (id % 100 == 0) slice.track_name = strdup("\"request\"");
      actx_trace_add(trace, &slice);
      if (next_random(&random, 50) == 0) actx_trace_flush(trace);
      if (next_random(&random, 2000) == 0) uv_sleep(1);
      CHECK(actx_trace_error(trace) == 0);
    }
    uint64_t dropped;
    CHECK(actx_trace_close(trace, &dropped) == 0);
    CHECK(count_slices(path) + dropped == count);
  }
  return unlink(path);
}
