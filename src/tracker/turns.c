#include "tracker/turns.h"

void actx_turns_start(actx_turns* turns, uv_loop_t* loop) {
  turns->began = uv_hrtime();
  turns->idle_before = uv_metrics_idle_time(loop);
}

void actx_turns_next(actx_turns* turns, uv_loop_t* loop) {
  uint64_t began = turns->began;
  uint64_t idle_before = turns->idle_before;
  actx_turns_start(turns, loop);
  uint64_t idle = turns->idle_before - idle_before;
  uint64_t whole = turns->began - began;
  turns->idle += idle;
  actx_histogram_add(&turns->busy, whole > idle ? whole - idle : 0);
}
