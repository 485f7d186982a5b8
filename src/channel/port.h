// A port is how one copy of lib/channel takes part in the hub. lib/channel/port.js has the types of
// its methods.

#ifndef ACTX_CHANNEL_PORT_H
#define ACTX_CHANNEL_PORT_H

#include "base/js.h"
#include "base/slots.h"
#include "channel/hub.h"

typedef struct {
  actx_part part;
  actx_member member;
  bool joined;

  actx_bell bell;
  uv_async_t async;
  napi_ref on_bell;
  bool holds_loop;

  actx_slots holders;
  _Atomic uint32_t** count_pages;  // Subscriber counts by holder id, in memory that never moves.
  size_t page_count;
  size_t page_capacity;

  actx_slots observers;
  actx_targets targets;
} actx_port;

// A string argument. Short ones, which are nearly all, need no allocation.
typedef struct {
  actx_text text;
  uint16_t* allocated;  // For the caller to free(), after a success.
  uint16_t short_units[128];
} actx_text_argument;

napi_status actx_text_read(napi_env env, napi_value value, actx_text_argument* argument);
napi_status actx_text_write(napi_env env, actx_text text, napi_value* result);
// Finds the item whose id is the call's first argument.
napi_status actx_port_find(actx_call* call, const actx_slots* table, uint32_t* id, void** item);

napi_status actx_port_export_names(actx_port* port, napi_value exports);
void actx_port_release_names(actx_port* port);
napi_status actx_port_export_observers(actx_port* port, napi_value exports);
void actx_port_release_observers(actx_port* port);

#endif
