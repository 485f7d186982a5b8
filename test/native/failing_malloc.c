// Linked into a test build of the addon with --wrap, so that its own allocations can be made to
// fail. It adds `allocations.fail(after, count)` to the exports, which returns how many failed
// since the last call.

#include <stdatomic.h>

#include "base/js.h"

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names.
void* __real_malloc(size_t size);
void* __real_calloc(size_t count, size_t size);
void* __real_realloc(void* memory, size_t size);
napi_status __real_actx_keys_init(actx_thread* thread, napi_value exports);

static atomic_long successes_left;
static atomic_long failures_left;
static atomic_int failures;

static bool fails(void) {
  bool failing =
      atomic_fetch_sub(&successes_left, 1) <= 0 && atomic_fetch_sub(&failures_left, 1) > 0;
  if (failing) failures++;
  return failing;
}

void* __wrap_malloc(size_t size) {
  return fails() ? NULL : __real_malloc(size);
}

void* __wrap_calloc(size_t count, size_t size) {
  return fails() ? NULL : __real_calloc(count, size);
}

void* __wrap_realloc(void* memory, size_t size) {
  return fails() ? NULL : __real_realloc(memory, size);
}

static napi_status fail(actx_call* call) {
  int32_t after;
  int32_t count;
  ACTX_TRY(napi_get_value_int32(call->env, call->args[0], &after));
  ACTX_TRY(napi_get_value_int32(call->env, call->args[1], &count));
  successes_left = after;
  failures_left = count;
  return napi_create_int32(call->env, atomic_exchange(&failures, 0), &call->result);
}

napi_status __wrap_actx_keys_init(actx_thread* thread, napi_value exports) {
  static const actx_method methods[] = {{"fail", fail}};
  ACTX_TRY(__real_actx_keys_init(thread, exports));
  return actx_export(thread->newest_part, exports, "allocations", methods, ACTX_COUNT(methods));
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
