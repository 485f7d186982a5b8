// The native tracker. JavaScript writes events into a buffer and hands it over in batches, which a
// ledger reads. One actx_tracker is one run from start() to stop(), and can be asked until its
// owner is collected.
//
// Node's `destroy` hook is too costly to learn of every end from. Most resources end within their
// batch. The rest get a weak handle, and a *sweep* ends those whose object is gone or finished.

#ifndef ACTX_TRACKER_TRACKER_H
#define ACTX_TRACKER_TRACKER_H

#include "base/js.h"
#include "tracker/ledger.h"
#include "tracker/trace.h"
#include "tracker/turns.h"

typedef struct actx_tracker {
  actx_ledger ledger;
  actx_thread* thread;
  struct actx_tracker* next;
  double serial;
  bool running;
  bool discarded;
  size_t alive_after_sweep;
  uint64_t dropped_at_sweep;
  uint64_t asked_at;  // What ages are counted to. It stands still once stopped.
  napi_ref on_turn;
  napi_ref on_trace_error;
  actx_turns turns;
  actx_trace* trace;
  uint64_t dropped_slices;
} actx_tracker;

napi_status actx_tracker_init(actx_thread* thread, napi_value exports);

#endif
