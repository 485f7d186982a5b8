#include "channel/port.h"

#include <stdlib.h>

#include "channel/channel.h"

napi_status actx_text_read(napi_env env, napi_value value, actx_text_argument* argument) {
  size_t length;
  ACTX_TRY(napi_get_value_string_utf16(env, value, NULL, 0, &length));
  bool is_short = length < ACTX_COUNT(argument->short_units);
  argument->allocated = is_short ? NULL : malloc((length + 1) * sizeof(uint16_t));
  uint16_t* units = is_short ? argument->short_units : argument->allocated;
  argument->text = (actx_text){units, length};
  if (units == NULL) return actx_throw_no_memory(env);
  napi_status status = napi_get_value_string_utf16(env, value, units, length + 1, NULL);
  if (status != napi_ok) free(argument->allocated);
  return status;
}

napi_status actx_text_write(napi_env env, actx_text text, napi_value* result) {
  return napi_create_string_utf16(env, text.units, text.length, result);
}

napi_status actx_port_find(actx_call* call, const actx_slots* table, uint32_t* id, void** item) {
  ACTX_TRY(napi_get_value_uint32(call->env, call->args[0], id));
  *item = actx_slots_get(table, *id);
  return *item != NULL ? napi_ok : actx_throw_range(call->env, "Nothing has this id");
}

static void ring(actx_bell* bell) {
  actx_port* port = ACTX_CONTAINER_OF(bell, actx_port, bell);
  uv_thread_t self = uv_thread_self();
  // What native code publishes on this very thread must arrive even if the loop has no other work.
  if (uv_thread_equal(&self, &port->member.thread)) uv_ref((uv_handle_t*)&port->async);
  uv_async_send(&port->async);
}

static void on_async(uv_async_t* async) {
  actx_port* port = ACTX_CONTAINER_OF(async, actx_port, async);
  if (!port->holds_loop) uv_unref((uv_handle_t*)async);
  napi_env env = port->part.thread->env;
  napi_handle_scope scope;
  if (napi_open_handle_scope(env, &scope) != napi_ok) return;
  (void)actx_call_from_loop(env, port->on_bell, 0, NULL);  // Fails only while the thread stops.
  (void)napi_close_handle_scope(env, scope);               // Cannot fail for the scope just opened.
}

// answerNow()
static napi_status answer_now(actx_call* call) {
  actx_port* port = call->state;
  return actx_call_from_loop(call->env, port->on_bell, 0, NULL);
}

// holdLoop(held)
static napi_status hold_loop(actx_call* call) {
  actx_port* port = call->state;
  ACTX_TRY(napi_get_value_bool(call->env, call->args[0], &port->holds_loop));
  // The next answer lets go, so that nothing already queued is left behind.
  ring(&port->bell);
  return napi_ok;
}

static void stop(actx_part* part) {
  actx_port* port = (actx_port*)part;
  actx_drop_reference(part->thread->env, &port->on_bell);
  actx_port_release_observers(port);
  actx_port_release_names(port);
  if (port->joined) actx_hub_leave(&port->member);
  if (port->bell.ring != NULL) actx_thread_close(part->thread, (uv_handle_t*)&port->async);
}

// openPort(onBell) -> { loop, names, observers }
static napi_status open_port(actx_call* call) {
  static const actx_method methods[] = {{"answerNow", answer_now}, {"hold", hold_loop}};
  napi_env env = call->env;
  actx_thread* thread = ((actx_part*)call->state)->thread;
  ACTX_TRY(actx_expect(env, call->args[0], napi_function));
  actx_port* port = actx_thread_add_part(thread, sizeof(*port), stop, NULL);
  if (port == NULL) return actx_throw_no_memory(env);
  ACTX_TRY(actx_set_reference(env, &port->on_bell, call->args[0]));

  if (uv_async_init(thread->loop, &port->async, on_async) != 0) return napi_generic_failure;
  uv_unref((uv_handle_t*)&port->async);
  port->bell.ring = ring;
  port->joined = actx_hub_join(&port->member, &port->bell);
  if (!port->joined) return actx_throw_no_memory(env);

  ACTX_TRY(napi_create_object(env, &call->result));
  ACTX_TRY(actx_port_export_names(port, call->result));
  ACTX_TRY(actx_port_export_observers(port, call->result));
  return actx_export(&port->part, call->result, "loop", methods, ACTX_COUNT(methods));
}

// raise(error): makes it an uncaught exception without unwinding the caller.
static napi_status raise_error(actx_call* call) {
  return napi_fatal_exception(call->env, call->args[0]);
}

napi_status actx_channel_init(actx_thread* thread, napi_value exports) {
  static const actx_method methods[] = {{"openPort", open_port}, {"raise", raise_error}};
  actx_part* part = actx_thread_add_part(thread, sizeof(*part), NULL, NULL);
  if (part == NULL) return actx_throw_no_memory(thread->env);
  return actx_export(part, exports, "channel", methods, ACTX_COUNT(methods));
}
