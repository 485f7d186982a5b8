// The life of one tracker: starting, taking events, tracing and stopping.

#ifndef ACTX_TRACKER_RUN_H
#define ACTX_TRACKER_RUN_H

#include "tracker/tracker.h"

// Returns a running tracker, or NULL when memory runs out.
actx_tracker* actx_run_new(actx_thread* thread, size_t limit);
// Calls JavaScript from the loop, once a turn. The caller opens the handle scope.
napi_status actx_run_turn(actx_tracker* tracker);
// Stops the tracker if need be. It runs no JavaScript.
void actx_run_free(actx_tracker* tracker);

// define(serial, name, runsOnce, isAsked): adds the next type.
napi_status actx_run_define(actx_call* call, actx_tracker* tracker);
// drain(serial, events: Float64Array, length, objects) -> whether a sweep is due
napi_status actx_run_drain(actx_call* call, actx_tracker* tracker);
// openTrace(serial, path, onError) -> 0 or a libuv error. After a later error, `onError()` is
// called from the loop, and should call closeTrace().
napi_status actx_run_open_trace(actx_call* call, actx_tracker* tracker);
// closeTrace(serial) -> 0 or a libuv error. It ends the callbacks in progress.
napi_status actx_run_close_trace(actx_call* call, actx_tracker* tracker);
// stop(serial): leaves the trace to closeTrace().
napi_status actx_run_stop(actx_call* call, actx_tracker* tracker);

#endif
