// The addon's entry point. It runs once in each thread that loads actx.

#include "base/js.h"
#include "store/api.h"
#include "store/keys.h"
#include "store/records.h"
#include "store/slot.h"
#include "tracker/destroy.h"

// Weak while these parts are being written, so that each can be linked in on its own.
__attribute__((weak)) napi_status actx_tracker_init(actx_thread* thread, napi_value exports);
__attribute__((weak)) napi_status actx_channel_init(actx_thread* thread, napi_value exports);
__attribute__((weak)) napi_status actx_watch_init(actx_thread* thread, napi_value exports);
__attribute__((weak)) napi_status actx_doctor_init(actx_thread* thread, napi_value exports);
__attribute__((weak)) extern const actx_channels actx_channel_publishing;

static napi_status init(napi_env env, napi_value exports) {
  actx_thread* thread;
  ACTX_TRY(actx_thread_new(env, &thread));
  // A part may use those before it until it has been freed.
  ACTX_TRY(actx_slot_init(thread, exports));
  ACTX_TRY(actx_keys_init(thread, exports));
  ACTX_TRY(actx_records_init(thread, exports));
  ACTX_TRY(actx_api_init(thread, exports, &actx_channel_publishing));
  ACTX_TRY(actx_destroy_init(thread, exports));
  if (actx_tracker_init) ACTX_TRY(actx_tracker_init(thread, exports));
  if (actx_channel_init) ACTX_TRY(actx_channel_init(thread, exports));
  if (actx_watch_init) ACTX_TRY(actx_watch_init(thread, exports));
  if (actx_doctor_init) ACTX_TRY(actx_doctor_init(thread, exports));
  return napi_ok;
}

NAPI_MODULE_INIT() {
  napi_status status = init(env, exports);
  if (status != napi_ok) actx_throw_status(env, status);
  return exports;
}
