// actx's interface for other addons. Add `require('actx').includeDir` to your include_dirs; there
// is nothing to link. Pass `require('actx')` to your addon, and give it to actx_open().
//
// Functions run on the JavaScript thread that opened the handle, inside a handle scope, unless
// their comment says otherwise. They return napi_ok or a failure, after which an exception may be
// pending.

#ifndef ACTX_H
#define ACTX_H

#include <node_api.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Later versions only add members at the end of a struct.
#define ACTX_VERSION 1

typedef struct actx_api actx_api;
// The stores of every storage, actx's and Node's, at one moment.
typedef struct actx_context actx_context;
typedef struct actx_publisher actx_publisher;

// May leave an exception pending, which reaches whoever asked for the call.
typedef void (*actx_callback)(napi_env env, void* data);
// Runs on libuv's thread pool, and must not use Node-API.
typedef void (*actx_work)(void* data);

// Publishing from native code. Any thread may call these, and the table lasts as long as the
// process.
typedef struct {
  // `name` is UTF-8. Returns NULL if it is too long or memory runs out.
  actx_publisher* (*open)(const char* name, size_t length);
  // Takes no lock.
  bool (*has_subscribers)(const actx_publisher* channel);
  // Copies `json`, which is UTF-8, and never waits for a listener. Subscribers get the parsed value
  // on their own thread. Returns false if it was dropped for any of them.
  bool (*publish)(actx_publisher* channel, const char* json, size_t length);
  void (*close)(actx_publisher* channel);
} actx_channels;

// Lasts until its JavaScript thread ends.
struct actx_api {
  uint32_t version;
  const actx_channels* channels;

  // storage.getStore()
  napi_status (*get_store)(actx_api* actx, napi_value storage, napi_value* result);
  // storage.run(store, callback)
  napi_status (*run)(actx_api* actx, napi_value storage, napi_value store, actx_callback callback,
                     void* data);

  // Keeps the current stores alive until release().
  napi_status (*capture)(actx_api* actx, actx_context** result);
  // Calls `callback` in a captured context. Safe from a libuv callback too, where ticks and
  // microtasks run before it returns.
  napi_status (*run_in)(actx_api* actx, actx_context* context, actx_callback callback, void* data);
  napi_status (*release)(actx_api* actx, actx_context* context);

  // Runs `work` on the thread pool, then `complete` on the loop in the context that is current now.
  // What `complete` throws is an uncaught exception. If the thread is ending by then, `complete` is
  // called with a NULL env, to free `data`.
  napi_status (*queue_work)(actx_api* actx, actx_work work, actx_callback complete, void* data);
};

// What actx_open() looks for.
typedef struct actx_entry {
  napi_status (*open)(struct actx_entry* entry, napi_env env, uint32_t version, actx_api** result);
} actx_entry;

#define ACTX_ENTRY_TAG \
  { 0x6163747820656e74, 0x9d1c52b7e04f3a68 }

// `exports` is the value of `require('actx')`. Opening again returns the same handle.
static inline napi_status actx_open(napi_env env, napi_value exports, actx_api** result) {
  static const napi_type_tag tag = ACTX_ENTRY_TAG;
  napi_value symbol;
  napi_value holder;
  napi_valuetype type = napi_undefined;
  bool is_entry = false;
  void* entry = NULL;
  if (napi_typeof(env, exports, &type) == napi_ok && type == napi_object &&
      node_api_symbol_for(env, "actx.entry", NAPI_AUTO_LENGTH, &symbol) == napi_ok &&
      napi_get_property(env, exports, symbol, &holder) == napi_ok &&
      napi_typeof(env, holder, &type) == napi_ok && type == napi_object &&
      napi_check_object_type_tag(env, holder, &tag, &is_entry) == napi_ok && is_entry &&
      napi_unwrap(env, holder, &entry) == napi_ok) {
    return ((actx_entry*)entry)->open((actx_entry*)entry, env, ACTX_VERSION, result);
  }
  napi_status status = napi_throw_type_error(env, "ERR_INVALID_ARG_TYPE",
                                             "actx_open() needs the value of require('actx')");
  return status == napi_ok ? napi_pending_exception : status;
}

#ifdef __cplusplus
}
#endif

#endif
