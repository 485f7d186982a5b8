#include "tracker/run.h"

#include <limits.h>
#include <stdlib.h>

#include "store/records.h"
#include "tracker/objects.h"

static actx_tracker* tracker_of(actx_ledger* ledger) {
  return ACTX_CONTAINER_OF(ledger, actx_tracker, ledger);
}

static actx_request* find_request(actx_ledger* ledger, uint32_t id) {
  const actx_record* record = actx_record_get(tracker_of(ledger)->thread, id);
  if (record == NULL) return NULL;
  return actx_requests_get(&ledger->requests, id, record->serial, record->label, record->length);
}

actx_tracker* actx_run_new(actx_thread* thread, size_t limit) {
  actx_tracker* tracker = calloc(1, sizeof(*tracker));
  if (tracker == NULL) return NULL;
  tracker->thread = thread;
  tracker->running = true;
  tracker->ledger.resources.limit = limit;
  tracker->ledger.find_request = find_request;
  tracker->ledger.unwatch = actx_objects_unwatch;
  actx_turns_start(&tracker->turns, thread->loop);
  return tracker;
}

napi_status actx_run_define(actx_call* call, actx_tracker* tracker) {
  char name[ACTX_TYPE_NAME_MAX + 1];
  size_t length;
  bool runs_once;
  bool is_asked;
  ACTX_TRY(napi_get_value_string_utf8(call->env, call->args[1], name, sizeof(name), &length));
  ACTX_TRY(napi_get_value_bool(call->env, call->args[2], &runs_once));
  ACTX_TRY(napi_get_value_bool(call->env, call->args[3], &is_asked));
  if (tracker->ledger.type_count == ACTX_TYPES_MAX) {
    return actx_throw_range(call->env, "The tracker has too many types");
  }
  actx_type* type = actx_ledger_define(&tracker->ledger, name, length);
  if (type == NULL) return actx_throw_no_memory(call->env);
  type->runs_once = runs_once;
  type->is_asked = is_asked;
  return napi_ok;
}

static napi_status expect_running(actx_call* call, const actx_tracker* tracker) {
  if (tracker->running && tracker->ledger.type_count > ACTX_TYPE_PROMISE) return napi_ok;
  return actx_throw(call->env, "ERR_INVALID_STATE", "The tracker is not running");
}

napi_status actx_run_drain(actx_call* call, actx_tracker* tracker) {
  napi_typedarray_type type;
  size_t capacity;
  void* events;
  uint32_t length;
  ACTX_TRY(expect_running(call, tracker));
  ACTX_TRY(napi_get_value_uint32(call->env, call->args[2], &length));
  ACTX_TRY(actx_expect(call->env, call->args[3], napi_object));
  // Asked for each time, since the buffer could have been detached.
  ACTX_TRY(
      napi_get_typedarray_info(call->env, call->args[1], &type, &capacity, &events, NULL, NULL));
  if (type != napi_float64_array) return napi_invalid_arg;
  if (length > capacity) return actx_throw_range(call->env, "The events overrun their buffer");

  actx_ledger_read(&tracker->ledger, events, length * sizeof(double), uv_hrtime());
  if (tracker->trace != NULL) actx_trace_flush(tracker->trace);
  ACTX_TRY(actx_objects_watch(tracker, call->args[3]));
  return napi_get_boolean(call->env, actx_objects_need_sweep(tracker), &call->result);
}

napi_status actx_run_turn(actx_tracker* tracker) {
  napi_env env = tracker->thread->env;
  napi_value on_turn;
  actx_turns_next(&tracker->turns, tracker->thread->loop);
  // A plain call, since it queues nothing and a callback scope would cost more than it does.
  ACTX_TRY(napi_get_reference_value(env, tracker->on_turn, &on_turn));
  ACTX_TRY(napi_call_function(env, on_turn, on_turn, 0, NULL, NULL));
  actx_ledger_unwind(&tracker->ledger, tracker->turns.began);
  if (!tracker->running || tracker->trace == NULL || actx_trace_error(tracker->trace) == 0)
    return napi_ok;
  return actx_call_from_loop(env, tracker->on_trace_error, 0, NULL);
}

static void on_slice(actx_ledger* ledger, const actx_slice* slice) {
  actx_trace_add(tracker_of(ledger)->trace, slice);
}

napi_status actx_run_open_trace(actx_call* call, actx_tracker* tracker) {
  char path[PATH_MAX + 8];  // A path that is cut to this is still too long for open().
  ACTX_TRY(expect_running(call, tracker));
  ACTX_TRY(napi_get_value_string_utf8(call->env, call->args[1], path, sizeof(path), NULL));
  ACTX_TRY(actx_expect(call->env, call->args[2], napi_function));
  if (tracker->trace != NULL) return actx_throw(call->env, "ERR_INVALID_STATE", "A trace is open");
  ACTX_TRY(actx_set_reference(call->env, &tracker->on_trace_error, call->args[2]));
  int error = actx_trace_open(path, &tracker->trace);
  if (error == 0) tracker->ledger.on_slice = on_slice;
  return napi_create_int32(call->env, error, &call->result);
}

static int close_trace(actx_tracker* tracker) {
  actx_ledger_unwind(&tracker->ledger, uv_hrtime());
  actx_trace* trace = tracker->trace;
  tracker->trace = NULL;
  tracker->ledger.on_slice = NULL;
  return trace != NULL ? actx_trace_close(trace, &tracker->dropped_slices) : 0;
}

napi_status actx_run_close_trace(actx_call* call, actx_tracker* tracker) {
  return napi_create_int32(call->env, close_trace(tracker), &call->result);
}

static void stop(actx_tracker* tracker) {
  if (!tracker->running) return;
  tracker->running = false;
  actx_turns_next(&tracker->turns, tracker->thread->loop);
  tracker->asked_at = tracker->turns.began;
  actx_ledger_unwind(&tracker->ledger, tracker->asked_at);
  actx_drop_reference(tracker->thread->env, &tracker->on_turn);
  actx_drop_reference(tracker->thread->env, &tracker->on_trace_error);
}

napi_status actx_run_stop(actx_call* call, actx_tracker* tracker) {
  (void)call;
  stop(tracker);
  return napi_ok;
}

void actx_run_free(actx_tracker* tracker) {
  stop(tracker);
  // A trace is still open only if the thread is ending, when nobody is left to tell of an error.
  (void)close_trace(tracker);
  actx_ledger_clear(&tracker->ledger);
  free(tracker);
}
