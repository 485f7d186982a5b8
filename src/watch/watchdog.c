#include "watch/watchdog.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "watch/journal.h"
#include "watch/output.h"

// A request enters JavaScript about ten times, and timing each would cost 4% of a fast server. So
// while stretches are brief, a few in a row count as one, but never across a step of the system's
// coarse clock, which is 10 ms at most. The threshold must dwarf that.
enum { MERGED_MAX = 15, BRIEF_NS = 200000, MERGING_THRESHOLD_NS = 40000000 };

struct actx_watchdog {
  actx_watchdog_options options;
  uv_thread_t thread;
  actx_output output;
  // Set before the thread's last look at the loop, and read after the loop has left its wait, both
  // sequentially consistent: so the thread sees a busy loop, or the loop sees a sleeping thread.
  atomic_bool asleep;

  // The loop's thread alone uses these.
  unsigned merges_left;
  struct timespec merging_since;
  bool turn_ended;

  uv_mutex_t lock;  // Guards all that follows.
  uv_cond_t changed;
  bool stopping;
  bool stirred;  // A stretch has ended since the thread's last look.
  actx_meter meter;
  actx_journal journal;
  bool announced;  // The block in progress has had its first line.
};

// Stands still while the loop waits. Reading in this order, a delay between the two readings makes
// the result too early, and never invents a block.
static uint64_t busy_clock(const actx_watchdog* watchdog) {
  uint64_t now = uv_hrtime();
  uint64_t idle = uv_metrics_idle_time(watchdog->options.loop);
  return now > idle ? now - idle : 0;
}

static bool loop_is_idle(const actx_watchdog* watchdog) {
  uint64_t before = uv_metrics_idle_time(watchdog->options.loop);
  for (uint64_t then = uv_hrtime(); uv_hrtime() == then;) continue;
  return uv_metrics_idle_time(watchdog->options.loop) != before;
}

// --- The watchdog's thread; the lock is held, except while it waits, asks or writes ---

static void write_lines(actx_watchdog* watchdog) {
  while (watchdog->journal.lines.length > 0) {
    actx_buffer lines = actx_buffer_take(&watchdog->journal.lines);
    uv_mutex_unlock(&watchdog->lock);
    size_t lost = actx_output_write(&watchdog->output, &lines);
    actx_buffer_clear(&lines);
    uv_mutex_lock(&watchdog->lock);
    watchdog->journal.dropped += lost;
  }
}

static void wait_until(actx_watchdog* watchdog, uint64_t deadline) {
  for (;;) {
    write_lines(watchdog);
    uint64_t now = uv_hrtime();
    if (watchdog->stopping || now >= deadline) return;
    (void)uv_cond_timedwait(&watchdog->changed, &watchdog->lock, deadline - now);
  }
}

static void sleep_while_idle(actx_watchdog* watchdog) {
  atomic_store(&watchdog->asleep, true);
  if (!loop_is_idle(watchdog)) atomic_store(&watchdog->asleep, false);
  while (atomic_load(&watchdog->asleep) && !watchdog->stopping) {
    uv_cond_wait(&watchdog->changed, &watchdog->lock);
  }
}

static void look(actx_watchdog* watchdog, bool repeat) {
  actx_meter* meter = &watchdog->meter;
  uint64_t now = busy_clock(watchdog);
  if ((repeat || !watchdog->announced) && actx_meter_is_blocked(meter, now) &&
      actx_meter_can_blame(meter, now)) {
    watchdog->announced = true;
    actx_journal_blocked(&watchdog->journal, meter, now);
    actx_journal_loop_time(&watchdog->journal, &watchdog->meter);
  }
  if (!actx_meter_ask(meter, now)) return;
  uv_mutex_unlock(&watchdog->lock);
  watchdog->options.ask(watchdog->options.data);
  uv_mutex_lock(&watchdog->lock);
}

// Looks come at uneven times, so that they cannot keep step with a timer or with the first request
// after a sleep. Multiples of the golden ratio spread evenly over [0, limit).
static uint64_t scatter(uint32_t* state, uint64_t limit) {
  *state += 0x9e3779b9U;
  return (uint64_t)((double)limit * *state / 0x1p32);
}

static uint64_t period_of(const actx_watchdog_options* options) {
  uint64_t period = actx_meter_look_period(options->threshold);
  return options->sample_period > 0 && options->sample_period < period ? options->sample_period
                                                                       : period;
}

static void run(void* data) {
  actx_watchdog* watchdog = data;
  uint64_t period = period_of(&watchdog->options);
  uint64_t output_period = watchdog->options.output_period;
  uint64_t repeated_at = uv_hrtime();
  uint64_t next_look = repeated_at + period;
  uint32_t phase = 0;

  uv_mutex_lock(&watchdog->lock);
  for (wait_until(watchdog, next_look); !watchdog->stopping; wait_until(watchdog, next_look)) {
    uint64_t now = uv_hrtime();
    bool repeat = output_period > 0 && now - repeated_at >= output_period;
    if (repeat) repeated_at = now;
    // Counting from when this look was due keeps the mean period, unless a whole one was missed.
    if (now - next_look > period) next_look = now;
    next_look += period * 3 / 4 + scatter(&phase, period / 2);

    bool idle = loop_is_idle(watchdog);
    bool stirred = watchdog->stirred;
    watchdog->stirred = false;
    if (!idle) look(watchdog, repeat);
    if (repeat) actx_journal_loop_time(&watchdog->journal, &watchdog->meter);
    bool owes_output = watchdog->journal.lines.length > 0 ||
                       (output_period > 0 && watchdog->meter.loop_time_changed);
    if (idle && !stirred && !owes_output) {
      sleep_while_idle(watchdog);
      next_look = uv_hrtime() + scatter(&phase, period);
    }
  }
  uv_mutex_unlock(&watchdog->lock);
}

// --- The loop's thread ---

static int start_thread(actx_watchdog* watchdog) {
  int error = uv_mutex_init(&watchdog->lock);
  if (error != 0) return error;
  error = uv_cond_init(&watchdog->changed);
  if (error == 0) {
    error = uv_thread_create(&watchdog->thread, run, watchdog);
    if (error != 0) uv_cond_destroy(&watchdog->changed);
  }
  if (error != 0) uv_mutex_destroy(&watchdog->lock);
  return error;
}

int actx_watchdog_start(const actx_watchdog_options* options, actx_watchdog** result) {
  int error = uv_loop_configure(options->loop, UV_METRICS_IDLE_TIME);
  if (error != 0) return error;
  actx_watchdog* watchdog = calloc(1, sizeof(*watchdog));
  if (watchdog == NULL) return UV_ENOMEM;
  watchdog->options = *options;
  if (options->output < 0) watchdog->options.output_period = 0;
  watchdog->journal.has_output = options->output >= 0;
  watchdog->journal.thread_id = options->thread_id;
  watchdog->meter.threshold = options->threshold;
  watchdog->meter.sample_period = options->sample_period > 0 ? period_of(options) : 0;
  actx_meter_begin(&watchdog->meter, busy_clock(watchdog), true);

  if (options->output >= 0) error = actx_output_open(&watchdog->output, options->output);
  if (error == 0) {
    error = start_thread(watchdog);
    if (error != 0 && options->output >= 0) actx_output_close(&watchdog->output);
  }
  if (error == 0) {
    *result = watchdog;
  } else {
    free(watchdog);
  }
  return error;
}

static void report_block(actx_watchdog* watchdog, uint64_t now) {
  actx_journal_unblocked(&watchdog->journal, &watchdog->meter, now);
  watchdog->announced = false;
  atomic_store(&watchdog->asleep, false);
  uv_cond_signal(&watchdog->changed);
  watchdog->options.on_block(watchdog->options.data);
}

// The lock is held.
static void end_stretch(actx_watchdog* watchdog) {
  actx_meter* meter = &watchdog->meter;
  uint64_t now = busy_clock(watchdog);
  if (meter->threshold >= MERGING_THRESHOLD_NS && now - meter->stretch_start < BRIEF_NS &&
      clock_gettime(CLOCK_MONOTONIC_COARSE, &watchdog->merging_since) == 0) {
    watchdog->merges_left = MERGED_MAX;
  }
  actx_meter_end(meter, now);
  if (actx_meter_is_blocked(meter, now)) report_block(watchdog, now);
  actx_meter_begin(meter, now, watchdog->turn_ended);
  watchdog->turn_ended = false;
  watchdog->stirred = true;
}

static bool merges(actx_watchdog* watchdog) {
  struct timespec now;
  bool merged = watchdog->merges_left > 0 && clock_gettime(CLOCK_MONOTONIC_COARSE, &now) == 0 &&
                now.tv_nsec == watchdog->merging_since.tv_nsec &&
                now.tv_sec == watchdog->merging_since.tv_sec;
  watchdog->merges_left = merged ? watchdog->merges_left - 1 : 0;
  return merged;
}

void actx_watchdog_wake(actx_watchdog* watchdog) {
  if (!atomic_load(&watchdog->asleep)) return;
  uv_mutex_lock(&watchdog->lock);
  atomic_store(&watchdog->asleep, false);
  uv_cond_signal(&watchdog->changed);
  uv_mutex_unlock(&watchdog->lock);
}

void actx_watchdog_end_turn(actx_watchdog* watchdog) {
  watchdog->turn_ended = true;
  if (merges(watchdog)) return;
  uv_mutex_lock(&watchdog->lock);
  end_stretch(watchdog);
  uv_mutex_unlock(&watchdog->lock);
}

void actx_watchdog_microtasks_done(actx_watchdog* watchdog) {
  if (merges(watchdog)) return;
  uv_mutex_lock(&watchdog->lock);
  if (!watchdog->meter.in_tick_queue) end_stretch(watchdog);
  uv_mutex_unlock(&watchdog->lock);
}

bool actx_watchdog_wants_stack(actx_watchdog* watchdog) {
  uv_mutex_lock(&watchdog->lock);
  bool wanted = actx_meter_wants_stack(&watchdog->meter, busy_clock(watchdog));
  uv_mutex_unlock(&watchdog->lock);
  return wanted;
}

void actx_watchdog_answer(actx_watchdog* watchdog, actx_sighting* sighting) {
  watchdog->merges_left = 0;
  uv_mutex_lock(&watchdog->lock);
  actx_meter_answer(&watchdog->meter, busy_clock(watchdog), sighting);
  uv_mutex_unlock(&watchdog->lock);
}

bool actx_watchdog_stop(actx_watchdog* watchdog) {
  uv_mutex_lock(&watchdog->lock);
  end_stretch(watchdog);
  actx_journal_loop_time(&watchdog->journal, &watchdog->meter);
  watchdog->stopping = true;
  uv_cond_signal(&watchdog->changed);
  uv_mutex_unlock(&watchdog->lock);
  (void)uv_thread_join(&watchdog->thread);  // Cannot fail for a thread that is joined once.
  if (watchdog->options.output >= 0) actx_output_close(&watchdog->output);
  return watchdog->meter.asked;
}

actx_buffer actx_watchdog_take_blocks(actx_watchdog* watchdog) {
  uv_mutex_lock(&watchdog->lock);
  actx_buffer blocks = actx_buffer_take(&watchdog->journal.blocks);
  uv_mutex_unlock(&watchdog->lock);
  return blocks;
}

uint64_t actx_watchdog_dropped(actx_watchdog* watchdog) {
  uv_mutex_lock(&watchdog->lock);
  uint64_t dropped = watchdog->journal.dropped;
  uv_mutex_unlock(&watchdog->lock);
  return dropped;
}

actx_buffer actx_watchdog_loop_time(actx_watchdog* watchdog) {
  actx_buffer text = {0};
  uv_mutex_lock(&watchdog->lock);
  actx_meter_describe_loop_time(&watchdog->meter, &text);
  uv_mutex_unlock(&watchdog->lock);
  return text;
}

void actx_watchdog_free(actx_watchdog* watchdog) {
  actx_meter_clear(&watchdog->meter);
  actx_journal_clear(&watchdog->journal);
  uv_cond_destroy(&watchdog->changed);
  uv_mutex_destroy(&watchdog->lock);
  free(watchdog);
}
