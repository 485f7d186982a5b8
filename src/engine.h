// The V8 calls that Node-API lacks, behind a C interface.
//
// Call these on the engine's own JavaScript thread, unless a comment says otherwise.

#ifndef ACTX_ENGINE_H
#define ACTX_ENGINE_H

#include <node_api.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct actx_engine actx_engine;
typedef void (*actx_engine_cb)(void* data);

// Returns NULL when memory runs out.
actx_engine* actx_engine_new(napi_env env);
// Takes back every callback that V8 was given.
void actx_engine_stop(actx_engine* engine);
void actx_engine_free(actx_engine* engine);

// --- The context slot ---

// The context's extras binding object, which from Node 22 has the slot's inlined accessors.
napi_value actx_engine_extras(actx_engine* engine);
napi_value actx_engine_slot(actx_engine* engine);
// V8 leaves the slot set when a microtask throws, and the next one may inherit it. From this call
// on, the slot is cleared once an uncaught exception has been dealt with.
void actx_engine_clear_slot_after_errors(actx_engine* engine);

// --- Microtasks and promises; none of these causes an async_hooks event ---

void actx_engine_enqueue_microtask(actx_engine* engine, napi_value function);
// Calls `function` once, when the microtask queue has next been drained. One call may be pending.
void actx_engine_after_microtasks(actx_engine* engine, napi_value function);
// Calls `rejected(promise)` once Node has heard that a promise without a handler was rejected, and
// `handled(promise)` before it hears that such a promise has been given one.
void actx_engine_on_rejection(actx_engine* engine, napi_value rejected, napi_value handled);

// --- Calls ---

typedef struct actx_fast_callback {
  // Returns false when memory runs out.
  bool (*run)(struct actx_fast_callback* callback, napi_value object, double number);
} actx_fast_callback;

// Makes a function of (object, number), for a call so frequent that Node-API's way in would be a
// fifth of its cost. Returns NULL on failure.
napi_value actx_engine_fast_function(actx_engine* engine, actx_fast_callback* callback);

// Makes an array in one step, where Node-API takes a call for each item. NULL items are undefined.
napi_value actx_engine_array(actx_engine* engine, napi_value* items, size_t count);

// --- Weak handles and the collector ---

// V8 writes NULL here when the object dies, so move one only with actx_weak_move().
typedef struct {
  void* handle;
} actx_weak;

void actx_weak_set(actx_engine* engine, actx_weak* weak, napi_value object);
// Returns NULL once the object is dead.
napi_value actx_weak_get(actx_engine* engine, actx_weak* weak);
// `to` must be empty or uninitialised.
void actx_weak_move(actx_weak* to, actx_weak* from);
void actx_weak_clear(actx_weak* weak);

typedef struct actx_gc_listener {
  // Runs at the end of each collection, and must not touch the JavaScript heap.
  void (*on_gc)(struct actx_gc_listener* listener, bool full);
} actx_gc_listener;

void actx_engine_add_gc_listener(actx_engine* engine, actx_gc_listener* listener);
void actx_engine_remove_gc_listener(actx_engine* engine, actx_gc_listener* listener);

// --- Entering and leaving JavaScript ---

// None of these may run JavaScript, or add or remove a listener.
typedef struct actx_call_listener {
  // Native code is about to call JavaScript, at any depth.
  void (*on_enter)(struct actx_call_listener* listener);
  // The outermost such call has returned.
  void (*on_return)(struct actx_call_listener* listener);
  void (*on_microtasks_done)(struct actx_call_listener* listener);
  struct actx_call_listener* next;
} actx_call_listener;

void actx_engine_add_call_listener(actx_engine* engine, actx_call_listener* listener);
void actx_engine_remove_call_listener(actx_engine* engine, actx_call_listener* listener);

// --- Interrupts, and what may be read inside one ---

// Any thread, while the engine is not stopped. Runs `callback` once on the JavaScript thread:
// between two instructions, or from the loop, which it wakes, or during teardown. The callback must
// open a handle scope for any napi_value, and must run no JavaScript.
void actx_engine_interrupt(actx_engine* engine, actx_engine_cb callback, void* data);

// An own data property. Returns NULL if there is none, and never runs a getter or a proxy's trap.
napi_value actx_engine_peek(actx_engine* engine, napi_value object, const char* name);
// A Map's value for `key`. Returns NULL if there is none or `map` is not a Map.
napi_value actx_engine_peek_map(actx_engine* engine, napi_value map, napi_value key);
bool actx_engine_is_same(napi_value a, napi_value b);

enum { ACTX_STACK_NAME_MAX = 128, ACTX_STACK_FILE_MAX = 1024 };

// The strings are UTF-8, cut at the bounds above, and valid during the visit only.
typedef struct {
  const char* function;
  const char* file;
  int line;
  int column;
} actx_stack_frame;

typedef void (*actx_stack_visitor)(const actx_stack_frame* frame, void* data);

// Visits up to `limit` JavaScript frames, innermost first. Runs no JavaScript.
void actx_engine_walk_stack(actx_engine* engine, int limit, actx_stack_visitor visit, void* data);

// --- Structured clone ---

// Returns bytes to free(), or NULL if `value` cannot be cloned. Getters may run; nothing is thrown.
// Sets `*terminated` if the cause is that the thread was terminated meanwhile.
uint8_t* actx_engine_serialize(actx_engine* engine, napi_value value, size_t* size,
                               bool* terminated);
// Returns NULL if the bytes cannot be read; nothing is thrown.
napi_value actx_engine_deserialize(actx_engine* engine, const uint8_t* bytes, size_t size);

#ifdef __cplusplus
}
#endif

#endif
