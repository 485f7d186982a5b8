// The addon's entry point. It runs once in each thread that loads actx.

#include <node_version.h>

#include "base/js.h"
#include "base/origin.h"
#include "channel/channel.h"
#include "store/api.h"
#include "store/keys.h"
#include "store/records.h"
#include "store/slot.h"
#include "tracker/destroy.h"
#include "tracker/tracker.h"
#include "watch/watch.h"

// Node checks this only for addons that do not register through Node-API.
static napi_status check_major(napi_env env) {
  const napi_node_version* running;
  ACTX_TRY(napi_get_node_version(env, &running));
  if (running->major == NODE_MAJOR_VERSION) return napi_ok;
  return actx_throw(env, "ERR_DLOPEN_FAILED",
                    "It was compiled for Node " NODE_STRINGIFY(NODE_MAJOR_VERSION));
}

static napi_status init(napi_env env, napi_value exports) {
  actx_thread* thread;
  ACTX_TRY(check_major(env));
  ACTX_TRY(actx_thread_new(env, &thread));
  // A part may use those before it until it has been freed.
  ACTX_TRY(actx_origin_init(thread, exports));
  ACTX_TRY(actx_slot_init(thread, exports));
  ACTX_TRY(actx_keys_init(thread, exports));
  ACTX_TRY(actx_records_init(thread, exports));
  ACTX_TRY(actx_api_init(thread, exports, &actx_channel_publishing));
  ACTX_TRY(actx_destroy_init(thread, exports));
  ACTX_TRY(actx_tracker_init(thread, exports));
  ACTX_TRY(actx_channel_init(thread, exports));
  return actx_watch_init(thread, exports);
}

NAPI_MODULE_INIT() {
  napi_status status = init(env, exports);
  if (status != napi_ok) actx_throw_status(env, status);
  return exports;
}
