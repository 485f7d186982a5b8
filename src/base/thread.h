// What actx keeps for one JavaScript thread, and how it is taken down.
//
// Each feature is a *part*. Teardown stops every part, newest first, waits until their handles have
// closed and their work has ended, and only then frees them. Node-API finalizers run later still,
// so parts learn of dead objects from a reaper instead.

#ifndef ACTX_BASE_THREAD_H
#define ACTX_BASE_THREAD_H

#include <node_api.h>
#include <stdbool.h>
#include <stddef.h>
#include <uv.h>

#include "engine.h"

#define ACTX_CONTAINER_OF(pointer, type, member) \
  ((type*)(void*)((char*)(pointer)-offsetof(type, member)))

typedef struct actx_thread actx_thread;
typedef struct actx_part actx_part;

// The first member of a part's state.
struct actx_part {
  actx_thread* thread;
  // Leaves shared registries, joins threads, drops references and closes handles. No JavaScript.
  void (*stop)(actx_part* part);
  // Frees what the state points to, but not the state.
  void (*release)(actx_part* part);
  actx_part* older;
};

struct actx_thread {
  napi_env env;
  uv_loop_t* loop;
  actx_engine* engine;
  struct actx_records* records;
  bool stopping;
  char own_folder[ACTX_STACK_FILE_MAX];  // Where actx's JavaScript lies.

  actx_part* newest_part;
  size_t holds;
  napi_async_cleanup_hook_handle cleanup;
};

napi_status actx_thread_new(napi_env env, actx_thread** result);

// Returns `size` zeroed bytes that begin with an actx_part and last until the thread's end, or NULL
// when memory runs out. Either callback may be NULL.
void* actx_thread_add_part(actx_thread* thread, size_t size, void (*stop)(actx_part*),
                           void (*release)(actx_part*));

// Teardown frees nothing while a hold is out. Letting go of the last may free every part at once.
void actx_thread_hold(actx_thread* thread);
void actx_thread_let_go(actx_thread* thread);

// Closes a handle that lies in a part's state. Overwrites `handle->data`.
void actx_thread_close(actx_thread* thread, uv_handle_t* handle);

#endif
