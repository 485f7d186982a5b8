#include "store/api.h"

#include <stdlib.h>

#include "base/js.h"
#include "base/slots.h"

typedef struct {
  actx_callback callback;
  void* data;
} invocation;

// One addon's handle. Calls are made through that addon's env, so exceptions are pending there, but
// references are kept in ours, which alone is sure to last until we stop.
typedef struct client {
  actx_part part;
  actx_api api;
  napi_env env;
  struct api_state* state;
  napi_ref trampoline;  // A JavaScript function that makes the `next` call.
  const invocation* next;
  struct client* older;
} client;

typedef struct api_state {
  actx_part part;
  actx_entry entry;
  const actx_channels* channels;
  napi_ref capture;  // () => AsyncResource
  client* newest_client;
  actx_slots contexts;  // References to AsyncResources. An actx_context* is an id in here.
} api_state;

typedef struct {
  uv_work_t request;
  client* owner;
  actx_context* context;
  actx_work work;
  invocation complete;
  bool completed;
} queued_work;

static client* client_of(actx_api* api) {
  return ACTX_CONTAINER_OF(api, client, api);
}

// Makes sure that a failure has an exception to explain it.
static napi_status explained(const client* caller, napi_status status) {
  if (status != napi_ok) actx_throw_status(caller->env, status);
  return status;
}

static napi_status find_method(napi_env env, napi_value object, const char* name,
                               napi_value* method) {
  ACTX_TRY(actx_expect(env, object, napi_object));
  ACTX_TRY(napi_get_named_property(env, object, name, method));
  return actx_expect(env, *method, napi_function) == napi_ok ? napi_ok : napi_invalid_arg;
}

static napi_value trampoline(napi_env env, napi_callback_info info) {
  void* data;
  if (napi_get_cb_info(env, info, NULL, NULL, NULL, &data) != napi_ok) return NULL;
  client* caller = data;
  const invocation* call = caller->next;
  caller->next = NULL;
  if (call != NULL) {
    call->callback(env, call->data);
  } else {
    (void)actx_throw(env, "ERR_INVALID_STATE", "A native callback was called twice, or too late");
  }
  return NULL;
}

static napi_status get_store(actx_api* api, napi_value storage, napi_value* result) {
  client* caller = client_of(api);
  napi_value method;
  napi_status status = find_method(caller->env, storage, "getStore", &method);
  if (status == napi_ok) status = napi_call_function(caller->env, storage, method, 0, NULL, result);
  return explained(caller, status);
}

// Calls `object[name](store, trampoline)`, or with a NULL store, `object[name](trampoline)` in a
// callback scope.
static napi_status call_through(client* caller, napi_value object, const char* name,
                                napi_value store, invocation call) {
  napi_env env = caller->env;
  napi_value method;
  napi_value args[2] = {store, NULL};
  if (call.callback == NULL) return napi_function_expected;
  ACTX_TRY(find_method(env, object, name, &method));
  ACTX_TRY(napi_get_reference_value(caller->part.thread->env, caller->trampoline, &args[1]));

  // A hook may make a call of its own before the trampoline is reached.
  const invocation* interrupted = caller->next;
  caller->next = &call;
  napi_status status = store != NULL
                           ? napi_call_function(env, object, method, 2, args, NULL)
                           : napi_make_callback(env, NULL, object, method, 1, &args[1], NULL);
  caller->next = interrupted;
  return status;
}

static napi_status run(actx_api* api, napi_value storage, napi_value store, actx_callback callback,
                       void* data) {
  client* caller = client_of(api);
  if (store == NULL) return explained(caller, napi_invalid_arg);
  return explained(caller,
                   call_through(caller, storage, "run", store, (invocation){callback, data}));
}

static napi_status capture_resource(client* caller, actx_context** result) {
  napi_env ours = caller->part.thread->env;
  napi_value function;
  napi_value resource;
  napi_ref reference;
  if (result == NULL) return napi_invalid_arg;
  ACTX_TRY(napi_get_reference_value(ours, caller->state->capture, &function));
  ACTX_TRY(napi_call_function(caller->env, function, function, 0, NULL, &resource));
  ACTX_TRY(napi_create_reference(ours, resource, 1, &reference));
  uintptr_t id = actx_slots_add(&caller->state->contexts, reference);
  *result = (actx_context*)id;  // NOLINT(performance-no-int-to-ptr): it is never followed.
  if (id != 0) return napi_ok;
  actx_drop_reference(ours, &reference);
  return actx_throw_no_memory(caller->env);
}

static napi_status capture(actx_api* api, actx_context** result) {
  return explained(client_of(api), capture_resource(client_of(api), result));
}

// Returns NULL, which Node-API refuses, for a context that has been released.
static napi_ref reference_of(const client* caller, const actx_context* context) {
  return actx_slots_get(&caller->state->contexts, (uint32_t)(uintptr_t)context);
}

static napi_status run_in(actx_api* api, actx_context* context, actx_callback callback,
                          void* data) {
  client* caller = client_of(api);
  napi_value resource;
  napi_status status =
      napi_get_reference_value(caller->part.thread->env, reference_of(caller, context), &resource);
  if (status == napi_ok) {
    status = call_through(caller, resource, "runInAsyncScope", NULL, (invocation){callback, data});
  }
  return explained(caller, status);
}

static napi_status release(actx_api* api, actx_context* context) {
  client* caller = client_of(api);
  ACTX_TRY(napi_delete_reference(caller->part.thread->env, reference_of(caller, context)));
  actx_slots_remove(&caller->state->contexts, (uint32_t)(uintptr_t)context);
  return napi_ok;
}

static void do_work(uv_work_t* request) {
  queued_work* queued = (queued_work*)request;
  queued->work(queued->complete.data);
}

// Reports an exception from inside the context, so that 'uncaughtException' listeners see it.
static void complete_in_context(napi_env env, void* data) {
  queued_work* queued = data;
  queued->completed = true;
  queued->complete.callback(env, queued->complete.data);
  (void)actx_report_uncaught(env);  // Fails only while the thread stops.
}

static void after_work(uv_work_t* request, int status) {
  queued_work* queued = (queued_work*)request;
  client* caller = queued->owner;
  actx_thread* thread = caller->part.thread;
  napi_handle_scope scope;
  // Each of these fails only while the thread stops, which `completed` tells us of.
  if (!thread->stopping && napi_open_handle_scope(thread->env, &scope) == napi_ok) {
    (void)run_in(&caller->api, queued->context, complete_in_context, queued);
    (void)napi_close_handle_scope(thread->env, scope);
  }
  if (!queued->completed) queued->complete.callback(NULL, queued->complete.data);
  (void)release(&caller->api, queued->context);
  free(queued);
  actx_thread_let_go(thread);
}

static napi_status queue_work(actx_api* api, actx_work work, actx_callback complete, void* data) {
  client* caller = client_of(api);
  if (work == NULL || complete == NULL) return explained(caller, napi_function_expected);
  queued_work* queued = malloc(sizeof(*queued));
  if (queued == NULL) return actx_throw_no_memory(caller->env);
  *queued = (queued_work){.owner = caller, .work = work, .complete = {complete, data}};
  napi_status status = capture(api, &queued->context);
  if (status != napi_ok) {
    free(queued);
    return status;
  }
  actx_thread_hold(caller->part.thread);
  // Fails only without a work callback.
  (void)uv_queue_work(caller->part.thread->loop, &queued->request, do_work, after_work);
  return napi_ok;
}

static void stop_client(actx_part* part) {
  actx_drop_reference(part->thread->env, &((client*)part)->trampoline);
}

static napi_status open_client(actx_entry* entry, napi_env env, uint32_t version,
                               actx_api** result) {
  api_state* state = ACTX_CONTAINER_OF(entry, api_state, entry);
  if (version > ACTX_VERSION) {
    return actx_throw(env, "ERR_ACTX_VERSION", "This addon was built for a newer actx");
  }
  client* caller = state->newest_client;
  while (caller != NULL && caller->env != env) caller = caller->older;
  if (caller == NULL) {
    caller = actx_thread_add_part(state->part.thread, sizeof(*caller), stop_client, NULL);
    if (caller == NULL) return actx_throw_no_memory(env);
    napi_value function;
    ACTX_TRY(napi_create_function(env, "native", NAPI_AUTO_LENGTH, trampoline, caller, &function));
    ACTX_TRY(actx_set_reference(state->part.thread->env, &caller->trampoline, function));
    caller->api = (actx_api){ACTX_VERSION, state->channels, get_store, run,
                             capture,      run_in,          release,   queue_work};
    caller->env = env;
    caller->state = state;
    caller->older = state->newest_client;
    state->newest_client = caller;
  }
  *result = &caller->api;
  return napi_ok;
}

// entry(capture) -> the object that actx_open() looks for
static napi_status make_entry(actx_call* call) {
  static const napi_type_tag tag = ACTX_ENTRY_TAG;
  api_state* state = call->state;
  ACTX_TRY(actx_expect(call->env, call->args[0], napi_function));
  ACTX_TRY(actx_set_reference(call->env, &state->capture, call->args[0]));
  ACTX_TRY(napi_create_object(call->env, &call->result));
  ACTX_TRY(napi_type_tag_object(call->env, call->result, &tag));
  return napi_wrap(call->env, call->result, &state->entry, NULL, NULL, NULL);
}

static void stop(actx_part* part) {
  actx_drop_reference(part->thread->env, &((api_state*)part)->capture);
}

// Queued work needs its context until the thread has no more holds.
static void release_contexts(actx_part* part) {
  actx_slots* contexts = &((api_state*)part)->contexts;
  for (uint32_t id = 1; id <= contexts->highest; id++) {
    napi_ref reference = actx_slots_get(contexts, id);
    actx_drop_reference(part->thread->env, &reference);
  }
  actx_slots_clear(contexts, NULL);
}

napi_status actx_api_init(actx_thread* thread, napi_value exports, const actx_channels* channels) {
  static const actx_method methods[] = {{"entry", make_entry}};
  api_state* state = actx_thread_add_part(thread, sizeof(*state), stop, release_contexts);
  if (state == NULL) return actx_throw_no_memory(thread->env);
  state->entry.open = open_client;
  state->channels = channels;
  return actx_export(&state->part, exports, "api", methods, ACTX_COUNT(methods));
}
