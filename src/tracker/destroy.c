#include "tracker/destroy.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/js.h"
#include "base/reaper.h"

// A queue this long is delivered from a microtask, since the loop may be a long way off.
enum { URGENT_LENGTH = 16384 };

typedef struct {
  actx_part part;
  actx_reaper reaper;
  actx_fast_callback callback;
  napi_ref deliver;
  // Has room for every watched promise, so that a sweep never allocates and no id is lost.
  double* queue;
  size_t capacity;
  size_t length;
  bool microtask_pending;
} destroy_watch;

static void on_dead(actx_reaper* reaper, double id) {
  destroy_watch* watch = ACTX_CONTAINER_OF(reaper, destroy_watch, reaper);
  watch->queue[watch->length++] = id;
}

static void on_swept(actx_reaper* reaper) {
  destroy_watch* watch = ACTX_CONTAINER_OF(reaper, destroy_watch, reaper);
  if (watch->length == 0) return;
  // Fails only while the thread stops.
  (void)actx_call_from_loop(reaper->thread->env, watch->deliver, 0, NULL);
}

static bool watch_promise(actx_fast_callback* callback, napi_value promise, double id) {
  destroy_watch* watch = ACTX_CONTAINER_OF(callback, destroy_watch, callback);
  size_t needed = watch->length + watch->reaper.count + 1;
  if (needed > watch->capacity) {
    double* queue = actx_array_reserve(watch->queue, &watch->capacity, needed, sizeof(*queue));
    if (queue == NULL) return false;
    watch->queue = queue;
  }
  if (!actx_reaper_watch(&watch->reaper, promise, id)) return false;

  actx_thread* thread = watch->part.thread;
  napi_value deliver;
  if (watch->length >= URGENT_LENGTH && !watch->microtask_pending &&
      napi_get_reference_value(thread->env, watch->deliver, &deliver) == napi_ok) {
    actx_engine_enqueue_microtask(thread->engine, deliver);
    watch->microtask_pending = true;
  }
  return true;
}

// start(deliver) -> watch(promise, id): `deliver()` is called whenever there are ids to take().
static napi_status start(actx_call* call) {
  destroy_watch* watch = call->state;
  ACTX_TRY(actx_expect(call->env, call->args[0], napi_function));
  ACTX_TRY(actx_set_reference(call->env, &watch->deliver, call->args[0]));
  call->result = actx_engine_fast_function(watch->part.thread->engine, &watch->callback);
  return call->result == NULL ? napi_generic_failure : napi_ok;
}

// take() -> ArrayBuffer of doubles: empties the queue.
static napi_status take(actx_call* call) {
  destroy_watch* watch = call->state;
  actx_reaper_sweep(&watch->reaper);
  void* ids;
  size_t size = watch->length * sizeof(double);
  ACTX_TRY(napi_create_arraybuffer(call->env, size, &ids, &call->result));
  if (size > 0) memcpy(ids, watch->queue, size);
  watch->length = 0;
  watch->microtask_pending = false;
  return napi_ok;
}

static void stop_part(actx_part* part) {
  destroy_watch* watch = (destroy_watch*)part;
  actx_reaper_stop(&watch->reaper);
  actx_drop_reference(part->thread->env, &watch->deliver);
  free(watch->queue);
}

napi_status actx_destroy_init(actx_thread* thread, napi_value exports) {
  static const actx_method methods[] = {{"start", start}, {"take", take}};
  destroy_watch* watch = actx_thread_add_part(thread, sizeof(*watch), stop_part, NULL);
  if (watch == NULL) return actx_throw_no_memory(thread->env);
  watch->callback.run = watch_promise;
  actx_reaper_init(&watch->reaper, thread, on_dead, on_swept);
  return actx_export(&watch->part, exports, "destroy", methods, ACTX_COUNT(methods));
}
