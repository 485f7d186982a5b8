#include "watch/watch.h"

#include <stdlib.h>

#include "base/js.h"
#include "base/slots.h"
#include "watch/sighting.h"

// Each watcher is a thread.
enum { WATCHERS_MAX = 32 };
static const double MILLISECONDS_MAX = 24 * 60 * 60 * 1000;

typedef struct {
  actx_thread* thread;
  actx_watchdog* watchdog;
  actx_call_listener calls;
  uv_prepare_t prepare;
  uv_async_t blocks_ready;
  napi_ref on_blocks;
  bool running;
  // The table, each handle, and an interrupt that was still on its way when the watcher stopped.
  unsigned holds;
} watcher;

typedef struct {
  actx_part part;
  actx_slots table;
  size_t count;
} watchers;

static void let_go(watcher* self) {
  if (--self->holds > 0) return;
  actx_watchdog_free(self->watchdog);
  free(self);
}

static void on_interrupt(void* data) {
  watcher* self = data;
  if (self->running) {
    actx_sighting_send(self->thread, self->watchdog);
  } else {
    let_go(self);
  }
}

static void ask(void* data) {
  actx_engine_interrupt(((watcher*)data)->thread->engine, on_interrupt, data);
}

static void on_block(void* data) {
  (void)uv_async_send(&((watcher*)data)->blocks_ready);  // Cannot fail for an open handle.
}

static void on_blocks_ready(uv_async_t* handle) {
  watcher* self = handle->data;
  napi_env env = self->thread->env;
  napi_handle_scope scope;
  if (napi_open_handle_scope(env, &scope) != napi_ok) return;
  // Fails only while the thread stops.
  (void)actx_call_from_loop(env, self->on_blocks, 0, NULL);
  (void)napi_close_handle_scope(env, scope);
}

static actx_watchdog* watchdog_of(actx_call_listener* calls) {
  return ACTX_CONTAINER_OF(calls, watcher, calls)->watchdog;
}

static void on_enter(actx_call_listener* calls) {
  actx_watchdog_wake(watchdog_of(calls));
}

static void on_return(actx_call_listener* calls) {
  actx_watchdog_end_turn(watchdog_of(calls));
}

static void on_microtasks_done(actx_call_listener* calls) {
  actx_watchdog_microtasks_done(watchdog_of(calls));
}

// A loop that turns without running any JavaScript is not blocked either.
static void on_prepare(uv_prepare_t* handle) {
  actx_watchdog_end_turn(((watcher*)handle->data)->watchdog);
}

static void on_closed(uv_handle_t* handle) {
  watcher* self = handle->data;
  actx_thread* thread = self->thread;
  let_go(self);
  actx_thread_let_go(thread);
}

static void keep_handle(watcher* self, uv_handle_t* handle) {
  handle->data = self;
  uv_unref(handle);
  self->holds++;
  actx_thread_hold(self->thread);
}

static void begin(watcher* self) {
  actx_thread* thread = self->thread;
  self->running = true;
  // These fail only when the loop cannot make its wake-up descriptor, which Node's already has.
  (void)uv_async_init(thread->loop, &self->blocks_ready, on_blocks_ready);
  (void)uv_prepare_init(thread->loop, &self->prepare);
  (void)uv_prepare_start(&self->prepare, on_prepare);
  keep_handle(self, (uv_handle_t*)&self->blocks_ready);
  keep_handle(self, (uv_handle_t*)&self->prepare);
  self->calls = (actx_call_listener){on_enter, on_return, on_microtasks_done, NULL};
  actx_engine_add_call_listener(thread->engine, &self->calls);
}

static void halt(watcher* self) {
  if (!self->running) return;
  self->running = false;
  actx_engine_remove_call_listener(self->thread->engine, &self->calls);
  if (actx_watchdog_stop(self->watchdog)) self->holds++;
  actx_drop_reference(self->thread->env, &self->on_blocks);
  uv_close((uv_handle_t*)&self->prepare, on_closed);
  uv_close((uv_handle_t*)&self->blocks_ready, on_closed);
}

static void discard(void* item) {
  halt(item);
  let_go(item);
}

static napi_status read_time(actx_call* call, size_t index, double least, uint64_t* nanoseconds) {
  double milliseconds;
  ACTX_TRY(napi_get_value_double(call->env, call->args[index], &milliseconds));
  if (milliseconds != least && !(milliseconds >= 1 && milliseconds <= MILLISECONDS_MAX)) {
    return actx_throw_range(call->env, "A time must be between a millisecond and a day");
  }
  *nanoseconds = (uint64_t)(milliseconds * 1e6);
  return napi_ok;
}

// Read as an integer, NaN and 2^32 would both name standard input.
static napi_status read_descriptor(actx_call* call, size_t index, int* descriptor) {
  double number;
  ACTX_TRY(napi_get_value_double(call->env, call->args[index], &number));
  if (!(number >= -1 && number <= INT32_MAX) || number != (int)number) {
    return actx_throw_range(call->env, "A descriptor must be an integer");
  }
  *descriptor = (int)number;
  return napi_ok;
}

static napi_status read_options(actx_call* call, actx_watchdog_options* options) {
  ACTX_TRY(read_time(call, 0, 1, &options->threshold));
  ACTX_TRY(read_time(call, 1, 0, &options->sample_period));
  ACTX_TRY(read_descriptor(call, 2, &options->output));
  ACTX_TRY(read_time(call, 3, 0, &options->output_period));
  ACTX_TRY(napi_get_value_uint32(call->env, call->args[4], &options->thread_id));
  return actx_expect(call->env, call->args[5], napi_function);
}

static napi_status throw_start_error(napi_env env, int error) {
  if (error == UV_ENOMEM) return actx_throw_no_memory(env);
  return actx_throw(env, uv_err_name(error),
                    error == UV_EBADF ? "The watchdog's output is not open for writing"
                                      : "The system could not start the watchdog");
}

// start(threshold, samplePeriod | 0, output | -1, outputPeriod | 0, threadId, onBlocks) -> id
static napi_status start(actx_call* call) {
  watchers* all = call->state;
  actx_watchdog_options options = {
      .loop = all->part.thread->loop, .ask = ask, .on_block = on_block};
  ACTX_TRY(read_options(call, &options));
  if (all->count == WATCHERS_MAX) {
    return actx_throw_range(call->env, "At most 32 watchers can run in one thread");
  }
  watcher* self = options.data = calloc(1, sizeof(*self));
  if (self == NULL) return actx_throw_no_memory(call->env);
  self->thread = all->part.thread;
  self->holds = 1;
  int error = actx_watchdog_start(&options, &self->watchdog);
  if (error != 0) {
    free(self);
    return throw_start_error(call->env, error);
  }
  begin(self);

  napi_status status = actx_set_reference(call->env, &self->on_blocks, call->args[5]);
  uint32_t id = status == napi_ok ? actx_slots_add(&all->table, self) : 0;
  if (id == 0) {
    discard(self);
    return status == napi_ok ? actx_throw_no_memory(call->env) : status;
  }
  all->count++;
  return napi_create_uint32(call->env, id, &call->result);
}

static napi_status find(actx_call* call, uint32_t* id, watcher** result) {
  ACTX_TRY(napi_get_value_uint32(call->env, call->args[0], id));
  *result = actx_slots_get(&((watchers*)call->state)->table, *id);
  if (*result != NULL) return napi_ok;
  (void)actx_throw_range(call->env, "No watcher has this id");
  return napi_pending_exception;
}

static napi_status return_text(actx_call* call, actx_buffer text) {
  napi_status status =
      text.failed ? actx_throw_no_memory(call->env)
                  : napi_create_string_utf8(call->env, text.bytes, text.length, &call->result);
  actx_buffer_clear(&text);
  return status;
}

// takeBlocks(id) -> JSON lines
static napi_status take_blocks(actx_call* call) {
  uint32_t id;
  watcher* self;
  ACTX_TRY(find(call, &id, &self));
  return return_text(call, actx_watchdog_take_blocks(self->watchdog));
}

// loopTime(id) -> JSON
static napi_status loop_time(actx_call* call) {
  uint32_t id;
  watcher* self;
  ACTX_TRY(find(call, &id, &self));
  return return_text(call, actx_watchdog_loop_time(self->watchdog));
}

// dropped(id) -> count
static napi_status dropped(actx_call* call) {
  uint32_t id;
  watcher* self;
  ACTX_TRY(find(call, &id, &self));
  return napi_create_double(call->env, (double)actx_watchdog_dropped(self->watchdog),
                            &call->result);
}

// stop(id): what the watcher found can still be read.
static napi_status stop_one(actx_call* call) {
  uint32_t id;
  watcher* self;
  ACTX_TRY(find(call, &id, &self));
  halt(self);
  return napi_ok;
}

// free(id)
static napi_status free_one(actx_call* call) {
  watchers* all = call->state;
  uint32_t id;
  watcher* self;
  ACTX_TRY(find(call, &id, &self));
  actx_slots_remove(&all->table, id);
  all->count--;
  discard(self);
  return napi_ok;
}

static void stop(actx_part* part) {
  actx_slots_clear(&((watchers*)part)->table, discard);
}

napi_status actx_watch_init(actx_thread* thread, napi_value exports) {
  static const actx_method methods[] = {
      {"start", start},     {"takeBlocks", take_blocks}, {"loopTime", loop_time},
      {"dropped", dropped}, {"stop", stop_one},          {"free", free_one},
  };
  watchers* all = actx_thread_add_part(thread, sizeof(*all), stop, NULL);
  if (all == NULL) return actx_throw_no_memory(thread->env);
  return actx_export(&all->part, exports, "watch", methods, ACTX_COUNT(methods));
}
