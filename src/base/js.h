// Crossing between C and JavaScript. A native method returns a status, and any status but napi_ok
// reaches its caller as an exception.

#ifndef ACTX_BASE_JS_H
#define ACTX_BASE_JS_H

#include <node_api.h>

#include "base/thread.h"

#define ACTX_TRY(call)                      \
  do {                                      \
    napi_status tried_ = (call);            \
    if (tried_ != napi_ok) return (tried_); \
  } while (0)

#define ACTX_COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum { ACTX_ARGS_MAX = 6 };

typedef struct {
  napi_env env;
  void* state;                     // The part that exported the method.
  napi_value args[ACTX_ARGS_MAX];  // Missing ones are undefined.
  napi_value result;               // Left NULL for undefined.
} actx_call;

typedef struct {
  const char* name;
  napi_status (*run)(actx_call* call);
} actx_method;

// Sets `exports[name]` to an object with these methods, which must be static.
napi_status actx_export(actx_part* part, napi_value exports, const char* name,
                        const actx_method* methods, size_t count);

// Each of these throws, and returns the status to pass on.
napi_status actx_throw(napi_env env, const char* code, const char* message);
napi_status actx_throw_range(napi_env env, const char* message);
napi_status actx_throw_no_memory(napi_env env);
// Throws an error for a failed status, unless an exception is already pending.
void actx_throw_status(napi_env env, napi_status status);

// `type` is napi_object, which takes functions too, or napi_function.
napi_status actx_expect(napi_env env, napi_value value, napi_valuetype type);

// Calls a function from a libuv callback, under no context, and drains ticks and microtasks after
// it. What it throws is an uncaught exception. The caller opens the handle scope.
napi_status actx_call_from_loop(napi_env env, napi_ref function, size_t argc,
                                const napi_value* argv);
// Turns a pending exception, if there is one, into an uncaught one.
napi_status actx_report_uncaught(napi_env env);

// Replaces what `*ref` holds strongly with `value`, or with nothing if that is NULL.
napi_status actx_set_reference(napi_env env, napi_ref* ref, napi_value value);
// For teardown, where a failure has nobody to go to.
void actx_drop_reference(napi_env env, napi_ref* ref);

#endif
