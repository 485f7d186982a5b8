// The loop's figures over the time that a tracker runs. Times are in nanoseconds.

#ifndef ACTX_TRACKER_TURNS_H
#define ACTX_TRACKER_TURNS_H

#include <uv.h>

#include "tracker/histogram.h"

typedef struct {
  uint64_t idle;
  // How long each turn was busy, which is how long an event that came then could have had to wait.
  actx_histogram busy;
  uint64_t began;
  uint64_t idle_before;
} actx_turns;

// `turns` is zeroed.
void actx_turns_start(actx_turns* turns, uv_loop_t* loop);
// Ends one turn and begins the next.
void actx_turns_next(actx_turns* turns, uv_loop_t* loop);

#endif
