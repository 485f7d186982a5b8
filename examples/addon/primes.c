// An addon that uses all of actx.h: it counts primes on the thread pool, reports its progress on a
// channel from there, and calls back in the caller's context.

#include <actx.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A failed call has left an exception, or the thread is stopping.
#define CHECK(call) \
  if ((call) != napi_ok) return NULL

static const char PROGRESS[] = "primes.progress";

typedef struct {
  actx_api* actx;
  actx_context* remembered;
} addon;

typedef struct {
  const actx_channels* channels;
  napi_ref callback;
  uint32_t limit;
  uint32_t found;
} job;

static napi_status begin(napi_env env, napi_callback_info info, size_t argc, napi_value* args,
                         addon** self) {
  napi_status status = napi_get_cb_info(env, info, &argc, args, NULL, NULL);
  return status != napi_ok ? status : napi_get_instance_data(env, (void**)self);
}

// If the function throws, the exception stays pending for actx to pass on.
static void call_function(napi_env env, void* function) {
  (void)napi_call_function(env, function, function, 0, NULL, NULL);
}

// connect(require('actx'))
static napi_value connect(napi_env env, napi_callback_info info) {
  addon* self;
  napi_value exports;
  CHECK(begin(env, info, 1, &exports, &self));
  CHECK(actx_open(env, exports, &self->actx));
  return NULL;
}

// read(storage) -> store
static napi_value read_store(napi_env env, napi_callback_info info) {
  addon* self;
  napi_value storage;
  napi_value store;
  CHECK(begin(env, info, 1, &storage, &self));
  CHECK(self->actx->get_store(self->actx, storage, &store));
  return store;
}

// run(storage, store, callback)
static napi_value run(napi_env env, napi_callback_info info) {
  addon* self;
  napi_value args[3];
  CHECK(begin(env, info, 3, args, &self));
  CHECK(self->actx->run(self->actx, args[0], args[1], call_function, args[2]));
  return NULL;
}

// remember(): keeps the current context in place of the one before.
static napi_value remember(napi_env env, napi_callback_info info) {
  addon* self;
  actx_context* context;
  CHECK(begin(env, info, 0, NULL, &self));
  CHECK(self->actx->capture(self->actx, &context));
  actx_context* old = self->remembered;
  self->remembered = context;
  if (old != NULL) CHECK(self->actx->release(self->actx, old));
  return NULL;
}

// recall(callback): calls it in the remembered context.
static napi_value recall(napi_env env, napi_callback_info info) {
  addon* self;
  napi_value callback;
  CHECK(begin(env, info, 1, &callback, &self));
  CHECK(self->actx->run_in(self->actx, self->remembered, call_function, callback));
  return NULL;
}

static bool is_prime(uint32_t number) {
  for (uint32_t divisor = 2; divisor <= number / divisor; divisor++) {
    if (number % divisor == 0) return false;
  }
  return true;
}

// On the thread pool.
static void count_primes(void* data) {
  job* counting = data;
  const actx_channels* channels = counting->channels;
  actx_publisher* progress = channels->open(PROGRESS, strlen(PROGRESS));
  for (uint32_t number = 2; number < counting->limit; number++) {
    if (!is_prime(number) || ++counting->found % 100 != 0) continue;
    if (progress == NULL || !channels->has_subscribers(progress)) continue;
    char json[64];
    int length = snprintf(json, sizeof(json), "{\"found\":%u,\"at\":%u}", counting->found, number);
    channels->publish(progress, json, (size_t)length);
  }
  if (progress != NULL) channels->close(progress);
}

// On the loop, in the context that count() was called in.
static void report_count(napi_env env, void* data) {
  job* counting = data;
  napi_value callback;
  napi_value found;
  if (env != NULL && napi_get_reference_value(env, counting->callback, &callback) == napi_ok &&
      napi_delete_reference(env, counting->callback) == napi_ok &&
      napi_create_uint32(env, counting->found, &found) == napi_ok) {
    (void)napi_call_function(env, callback, callback, 1, &found, NULL);
  }
  free(counting);
}

// count(limit, callback)
static napi_value count(napi_env env, napi_callback_info info) {
  addon* self;
  napi_value args[2];
  CHECK(begin(env, info, 2, args, &self));
  job* counting = calloc(1, sizeof(*counting));
  if (counting != NULL && napi_get_value_uint32(env, args[0], &counting->limit) == napi_ok &&
      napi_create_reference(env, args[1], 1, &counting->callback) == napi_ok) {
    counting->channels = self->actx->channels;
    if (self->actx->queue_work(self->actx, count_primes, report_count, counting) == napi_ok) {
      return NULL;
    }
  }
  free(counting);
  CHECK(napi_throw_error(env, NULL, "count(limit, callback) could not start"));
  return NULL;
}

static void free_addon(napi_env env, void* self, void* hint) {
  free(self);
}

NAPI_MODULE_INIT() {
  static const napi_property_descriptor methods[] = {
      {.utf8name = "connect", .method = connect}, {.utf8name = "read", .method = read_store},
      {.utf8name = "run", .method = run},         {.utf8name = "remember", .method = remember},
      {.utf8name = "recall", .method = recall},   {.utf8name = "count", .method = count},
  };
  addon* self = calloc(1, sizeof(*self));
  if (self == NULL || napi_set_instance_data(env, self, free_addon, NULL) != napi_ok) {
    free(self);
    CHECK(napi_throw_error(env, NULL, "Out of memory"));
    return NULL;
  }
  CHECK(napi_define_properties(env, exports, sizeof(methods) / sizeof(methods[0]), methods));
  return exports;
}
