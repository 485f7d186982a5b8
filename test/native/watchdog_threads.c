// Watchdogs on a real loop that blocks, idles and stops them at random moments.

#include <stdatomic.h>
#include <string.h>

#include "check.h"
#include "watch/watchdog.h"

enum { ROUNDS = 40, WATCHERS = 2, THRESHOLD_MS = 4 };
static const uint64_t MS = 1000000;

typedef struct {
  actx_watchdog* watchdog;
  atomic_bool asked;
  size_t blocks;
} watcher;

static watcher watchers[WATCHERS];
static uint64_t random_state = 4;
static size_t answers;

static void ask(void* data) {
  CHECK(!atomic_exchange(&((watcher*)data)->asked, true));
}

static void on_block(void* data) {
  ((watcher*)data)->blocks++;
}

// What the engine does between two instructions.
static void take_interrupts(void) {
  for (watcher* each = watchers; each < watchers + WATCHERS; each++) {
    if (!atomic_exchange(&each->asked, false)) continue;
    actx_sighting sighting = {.label = "route", .label_length = strlen("route")};
    if (actx_watchdog_wants_stack(each->watchdog)) actx_buffer_add(&sighting.stack, "{}");
    actx_watchdog_answer(each->watchdog, &sighting);
    actx_buffer_clear(&sighting.stack);
    answers++;
  }
}

static void run_callback(uint64_t length, bool interruptible) {
  for (int i = 0; i < WATCHERS; i++) actx_watchdog_wake(watchers[i].watchdog);
  for (uint64_t end = uv_hrtime() + length; uv_hrtime() < end;) {
    if (interruptible) take_interrupts();
  }
  for (int i = 0; i < WATCHERS; i++) {
    actx_watchdog_microtasks_done(watchers[i].watchdog);
    actx_watchdog_end_turn(watchers[i].watchdog);
    actx_buffer times = actx_watchdog_loop_time(watchers[i].watchdog);
    actx_buffer_clear(&times);
  }
}

static void on_timer(uv_timer_t* timer) {
  for (int i = 0; i < 40; i++) run_callback(MS / 100, true);
  run_callback((THRESHOLD_MS + 1 + next_random(&random_state, 4)) * MS,
               next_random(&random_state, 4) > 0);
  uv_update_time(timer->loop);
  if (next_random(&random_state, 4) > 0) {
    CHECK(uv_timer_start(timer, on_timer, next_random(&random_state, 15), 0) == 0);
  }
}

static size_t count_in(const char* bytes, size_t length, const char* word) {
  size_t count = 0;
  for (size_t i = 0; i + strlen(word) <= length; i++)
    count += memcmp(bytes + i, word, strlen(word)) == 0;
  return count;
}

static size_t stop(watcher* each) {
  CHECK(actx_watchdog_stop(each->watchdog) == atomic_load(&each->asked));
  actx_buffer blocks = actx_watchdog_take_blocks(each->watchdog);
  CHECK(count_in(blocks.bytes, blocks.length, "\n") == each->blocks);
  CHECK(actx_watchdog_dropped(each->watchdog) == 0);
  actx_buffer_clear(&blocks);
  actx_watchdog_free(each->watchdog);
  return each->blocks;
}

int main(void) {
  uv_loop_t* loop = uv_default_loop();
  uv_timer_t timer;
  FILE* output = tmpfile();
  CHECK(output != NULL && uv_timer_init(loop, &timer) == 0);
  size_t blocks = 0;
  for (int round = 0; round < ROUNDS; round++) {
    for (int i = 0; i < WATCHERS; i++) {
      // The second has a threshold at which brief callbacks are merged.
      actx_watchdog_options options = {loop,        (i == 0 ? THRESHOLD_MS : 100) * MS,
                                       MS,          fileno(output),
                                       2 * MS,      0,
                                       ask,         on_block,
                                       &watchers[i]};
      watchers[i] = (watcher){0};
      CHECK(actx_watchdog_start(&options, &watchers[i].watchdog) == 0);
    }
    CHECK(uv_timer_start(&timer, on_timer, next_random(&random_state, 5), 0) == 0);
    CHECK(uv_run(loop, UV_RUN_DEFAULT) == 0);
    CHECK(watchers[0].blocks > 0);
    for (int i = 0; i < WATCHERS; i++) blocks += stop(&watchers[i]);
  }

  size_t written = 0;
  char line[1024];
  CHECK(fseek(output, 0, SEEK_SET) == 0);
  while (fgets(line, sizeof(line), output) != NULL)
    written += strstr(line, "\"unblocked\"") != NULL;
  CHECK(written == blocks && answers > 0);
  return fclose(output);
}
