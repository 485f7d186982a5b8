#include "store/slot.h"

#include <string.h>

#include "base/js.h"

static actx_engine* engine_of(const actx_call* call) {
  return ((actx_part*)call->state)->thread->engine;
}

static napi_status extras(actx_call* call) {
  call->result = actx_engine_extras(engine_of(call));
  return napi_ok;
}

static napi_status after_microtasks(actx_call* call) {
  ACTX_TRY(actx_expect(call->env, call->args[0], napi_function));
  actx_engine_after_microtasks(engine_of(call), call->args[0]);
  return napi_ok;
}

static napi_status on_rejection(actx_call* call) {
  ACTX_TRY(actx_expect(call->env, call->args[0], napi_function));
  ACTX_TRY(actx_expect(call->env, call->args[1], napi_function));
  actx_engine_on_rejection(engine_of(call), call->args[0], call->args[1]);
  return napi_ok;
}

static napi_status clear_after_errors(actx_call* call) {
  actx_engine_clear_slot_after_errors(engine_of(call));
  return napi_ok;
}

static void note_if_reporter(const actx_stack_frame* frame, void* is_reporter) {
  *(bool*)is_reporter = strcmp(frame->file, "node:internal/process/promises") == 0;
}

// Whether the function that calls this was called by Node's code for unhandled rejections.
static napi_status is_reporting_rejection(actx_call* call) {
  bool is_reporter = false;
  actx_engine_walk_stack(engine_of(call), 2, note_if_reporter, &is_reporter);
  return napi_get_boolean(call->env, is_reporter, &call->result);
}

napi_status actx_slot_init(actx_thread* thread, napi_value exports) {
  static const actx_method methods[] = {
      {"extras", extras},
      {"afterMicrotasks", after_microtasks},
      {"onRejection", on_rejection},
      {"clearAfterErrors", clear_after_errors},
      {"isReportingRejection", is_reporting_rejection},
  };
  actx_part* part = actx_thread_add_part(thread, sizeof(*part), NULL, NULL);
  if (part == NULL) return actx_throw_no_memory(thread->env);
  return actx_export(part, exports, "slot", methods, ACTX_COUNT(methods));
}
