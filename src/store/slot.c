#include "store/slot.h"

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
  actx_engine_on_rejection(engine_of(call), call->args[0]);
  return napi_ok;
}

napi_status actx_slot_init(actx_thread* thread, napi_value exports) {
  static const actx_method methods[] = {
      {"extras", extras},
      {"afterMicrotasks", after_microtasks},
      {"onRejection", on_rejection},
  };
  actx_part* part = actx_thread_add_part(thread, sizeof(*part), NULL, NULL);
  if (part == NULL) return actx_throw_no_memory(thread->env);
  return actx_export(part, exports, "slot", methods, ACTX_COUNT(methods));
}
