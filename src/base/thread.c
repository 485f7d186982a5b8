#include "base/thread.h"

#include <stdlib.h>

#include "base/js.h"

static void free_thread(actx_thread* thread) {
  while (thread->newest_part != NULL) {
    actx_part* part = thread->newest_part;
    thread->newest_part = part->older;
    if (part->release != NULL) part->release(part);
    free(part);
  }
  actx_engine_free(thread->engine);
  // Fails only for a null handle, which a thread that never started has.
  (void)napi_remove_async_cleanup_hook(thread->cleanup);
  free(thread);
}

static void on_cleanup(napi_async_cleanup_hook_handle handle, void* data) {
  actx_thread* thread = data;
  thread->stopping = true;
  for (actx_part* part = thread->newest_part; part != NULL; part = part->older) {
    if (part->stop != NULL) part->stop(part);
  }
  actx_engine_stop(thread->engine);
  actx_thread_let_go(thread);
}

napi_status actx_thread_new(napi_env env, actx_thread** result) {
  actx_thread* thread = calloc(1, sizeof(*thread));
  if (thread == NULL) return actx_throw_no_memory(env);
  thread->env = env;
  thread->holds = 1;  // Let go by on_cleanup().
  thread->engine = actx_engine_new(env);

  napi_status status = thread->engine == NULL ? actx_throw_no_memory(env) : napi_ok;
  if (status == napi_ok) status = napi_get_uv_event_loop(env, &thread->loop);
  if (status == napi_ok) {
    status = napi_add_async_cleanup_hook(env, on_cleanup, thread, &thread->cleanup);
  }
  if (status != napi_ok) {
    free_thread(thread);
    return status;
  }
  *result = thread;
  return napi_ok;
}

void* actx_thread_add_part(actx_thread* thread, size_t size, void (*stop)(actx_part*),
                           void (*release)(actx_part*)) {
  actx_part* part = calloc(1, size);
  if (part == NULL) return NULL;
  *part = (actx_part){thread, stop, release, thread->newest_part};
  thread->newest_part = part;
  return part;
}

void actx_thread_hold(actx_thread* thread) {
  thread->holds++;
}

void actx_thread_let_go(actx_thread* thread) {
  if (--thread->holds == 0) free_thread(thread);
}

static void on_closed(uv_handle_t* handle) {
  actx_thread_let_go(handle->data);
}

void actx_thread_close(actx_thread* thread, uv_handle_t* handle) {
  actx_thread_hold(thread);
  handle->data = thread;
  uv_close(handle, on_closed);
}
