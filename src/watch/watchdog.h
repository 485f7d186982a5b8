// A thread that looks at one event loop, drives a meter, and writes what that finds. While the loop
// is idle the thread sleeps without a timeout. It knows libuv, and nothing of JavaScript.
//
// Call every function on the loop's thread.

#ifndef ACTX_WATCH_WATCHDOG_H
#define ACTX_WATCH_WATCHDOG_H

#include <uv.h>

#include "watch/meter.h"

typedef struct actx_watchdog actx_watchdog;

// Times are in nanoseconds.
typedef struct {
  uv_loop_t* loop;
  uint64_t threshold;
  uint64_t sample_period;  // 0 keeps no loop time.
  int output;              // A descriptor, or -1.
  uint64_t output_period;  // How often to repeat an ongoing block and the loop time; 0 for never.
  uint32_t thread_id;

  // On the watchdog's thread: have the loop's thread call actx_watchdog_answer() as soon as it can.
  void (*ask)(void* data);
  // On the loop's thread, from inside a call below: there are blocks to take. Must not call back.
  void (*on_block)(void* data);
  void* data;
} actx_watchdog_options;

// Returns 0 or a libuv error.
int actx_watchdog_start(const actx_watchdog_options* options, actx_watchdog** result);
// Ends the last stretch, writes what is left and joins the thread. Returns whether a question is
// still open, which must not be answered. Only the last four functions may be called after this.
bool actx_watchdog_stop(actx_watchdog* watchdog);

// The loop may have just left its wait. Costs one load unless the thread is asleep.
void actx_watchdog_wake(actx_watchdog* watchdog);
void actx_watchdog_end_turn(actx_watchdog* watchdog);
void actx_watchdog_microtasks_done(actx_watchdog* watchdog);

bool actx_watchdog_wants_stack(actx_watchdog* watchdog);
void actx_watchdog_answer(actx_watchdog* watchdog, actx_sighting* sighting);

// The blocks that have ended since the last call, a JSON line each. The caller clears the text.
actx_buffer actx_watchdog_take_blocks(actx_watchdog* watchdog);
// The number of blocks and output lines that were lost so far.
uint64_t actx_watchdog_dropped(actx_watchdog* watchdog);
// A JSON object of milliseconds by label. The caller clears the text.
actx_buffer actx_watchdog_loop_time(actx_watchdog* watchdog);
void actx_watchdog_free(actx_watchdog* watchdog);

#endif
