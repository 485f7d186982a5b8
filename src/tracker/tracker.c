// A thread's trackers, and the methods that JavaScript reaches them by.

#include "tracker/tracker.h"

#include "base/reaper.h"
#include "tracker/capture.h"
#include "tracker/handles.h"
#include "tracker/objects.h"
#include "tracker/report.h"
#include "tracker/run.h"

typedef struct {
  actx_part part;
  actx_reaper owners;
  uv_prepare_t prepare;
  bool has_prepare;
  actx_tracker* newest;
  double last_serial;
  size_t visits;  // Calls in progress that may run JavaScript. Nothing is freed meanwhile.
  bool has_discards;
} tracker_list;

static actx_tracker* find(const tracker_list* list, double serial) {
  actx_tracker* tracker = list->newest;
  while (tracker != NULL && tracker->serial != serial) tracker = tracker->next;
  return tracker != NULL && !tracker->discarded ? tracker : NULL;
}

static void free_discarded(tracker_list* list) {
  if (!list->has_discards || list->visits > 0) return;
  list->has_discards = false;
  for (actx_tracker** link = &list->newest; *link != NULL;) {
    actx_tracker* tracker = *link;
    if (tracker->discarded) {
      *link = tracker->next;
      actx_run_free(tracker);
    } else {
      link = &tracker->next;
    }
  }
}

static void discard_serial(tracker_list* list, double serial) {
  actx_tracker* tracker = find(list, serial);
  if (tracker == NULL) return;
  tracker->discarded = list->has_discards = true;
  free_discarded(list);
}

static void on_owner_dead(actx_reaper* reaper, double serial) {
  discard_serial(ACTX_CONTAINER_OF(reaper, tracker_list, owners), serial);
}

static void on_prepare(uv_prepare_t* prepare) {
  tracker_list* list = ACTX_CONTAINER_OF(prepare, tracker_list, prepare);
  napi_env env = list->part.thread->env;
  napi_handle_scope scope;
  if (napi_open_handle_scope(env, &scope) != napi_ok) return;
  uv_prepare_stop(prepare);
  list->visits++;
  for (actx_tracker* tracker = list->newest; tracker != NULL; tracker = tracker->next) {
    if (!tracker->running) continue;
    uv_prepare_start(prepare, on_prepare);
    // It fails when the thread is stopping. Events that were not taken wait for the next turn.
    napi_value ignored;
    if (actx_run_turn(tracker) != napi_ok) (void)napi_get_and_clear_last_exception(env, &ignored);
  }
  list->visits--;
  free_discarded(list);
  (void)napi_close_handle_scope(env, scope);  // Cannot fail for the scope just opened.
}

// start(owner, limit, onTurn) -> serial. `onTurn()` is called before the loop polls.
static napi_status start(actx_call* call) {
  tracker_list* list = call->state;
  uint32_t limit;
  ACTX_TRY(actx_expect(call->env, call->args[0], napi_object));
  ACTX_TRY(napi_get_value_uint32(call->env, call->args[1], &limit));
  ACTX_TRY(actx_expect(call->env, call->args[2], napi_function));
  double serial = ++list->last_serial;
  ACTX_TRY(napi_create_double(call->env, serial, &call->result));
  if (!actx_reaper_watch(&list->owners, call->args[0], serial)) {
    return actx_throw_no_memory(call->env);
  }
  actx_tracker* tracker = actx_run_new(list->part.thread, limit);
  if (tracker == NULL) return actx_throw_no_memory(call->env);
  tracker->serial = serial;
  tracker->next = list->newest;
  list->newest = tracker;

  if (!list->has_prepare) {
    list->has_prepare = true;
    uv_prepare_init(list->part.thread->loop, &list->prepare);
    uv_unref((uv_handle_t*)&list->prepare);
  }
  uv_prepare_start(&list->prepare, on_prepare);
  return actx_set_reference(call->env, &tracker->on_turn, call->args[2]);
}

// discard(serial): frees a tracker without waiting for its owner to be collected.
static napi_status discard(actx_call* call) {
  double serial;
  ACTX_TRY(napi_get_value_double(call->env, call->args[0], &serial));
  discard_serial(call->state, serial);
  return napi_ok;
}

// Runs a method on the tracker whose serial number is the first argument.
static napi_status visit(actx_call* call, napi_status (*method)(actx_call*, actx_tracker*)) {
  tracker_list* list = call->state;
  double serial;
  ACTX_TRY(napi_get_value_double(call->env, call->args[0], &serial));
  actx_tracker* tracker = find(list, serial);
  if (tracker == NULL) return actx_throw(call->env, "ERR_INVALID_STATE", "No such tracker");
  list->visits++;
  napi_status status = method(call, tracker);
  list->visits--;
  free_discarded(list);
  return status;
}

static napi_status define(actx_call* call) {
  return visit(call, actx_run_define);
}
static napi_status drain(actx_call* call) {
  return visit(call, actx_run_drain);
}
static napi_status open_trace(actx_call* call) {
  return visit(call, actx_run_open_trace);
}
static napi_status close_trace(actx_call* call) {
  return visit(call, actx_run_close_trace);
}
static napi_status stop(actx_call* call) {
  return visit(call, actx_run_stop);
}
static napi_status sweep(actx_call* call) {
  return visit(call, actx_objects_sweep);
}
static napi_status capture_stack(actx_call* call) {
  return visit(call, actx_capture_stack);
}
static napi_status types(actx_call* call) {
  return visit(call, actx_report_types);
}
static napi_status loop(actx_call* call) {
  return visit(call, actx_report_loop);
}
static napi_status labels(actx_call* call) {
  return visit(call, actx_report_labels);
}
static napi_status usage(actx_call* call) {
  return visit(call, actx_report_usage);
}
static napi_status alive(actx_call* call) {
  return visit(call, actx_report_alive);
}
static napi_status chain(actx_call* call) {
  return visit(call, actx_report_chain);
}
static napi_status stack(actx_call* call) {
  return visit(call, actx_report_stack);
}

static void stop_part(actx_part* part) {
  tracker_list* list = (tracker_list*)part;
  actx_reaper_stop(&list->owners);
  while (list->newest != NULL) {
    actx_tracker* tracker = list->newest;
    list->newest = tracker->next;
    actx_run_free(tracker);
  }
  if (list->has_prepare) actx_thread_close(part->thread, (uv_handle_t*)&list->prepare);
}

napi_status actx_tracker_init(actx_thread* thread, napi_value exports) {
  static const actx_method methods[] = {
      {"start", start},
      {"discard", discard},
      {"handles", actx_handles_list},
      {"define", define},
      {"drain", drain},
      {"openTrace", open_trace},
      {"closeTrace", close_trace},
      {"stop", stop},
      {"sweep", sweep},
      {"captureStack", capture_stack},
      {"types", types},
      {"loop", loop},
      {"labels", labels},
      {"usage", usage},
      {"alive", alive},
      {"chain", chain},
      {"stack", stack},
  };
  tracker_list* list = actx_thread_add_part(thread, sizeof(*list), stop_part, NULL);
  if (list == NULL) return actx_throw_no_memory(thread->env);
  actx_reaper_init(&list->owners, thread, on_owner_dead, NULL);
  return actx_export(&list->part, exports, "tracker", methods, ACTX_COUNT(methods));
}
