// A port's methods for its own observers, and for forwarding to those of other threads.

#include <stdlib.h>

#include "channel/port.h"

static napi_status find_observer(actx_call* call, actx_observer** observer) {
  actx_port* port = call->state;
  uint32_t id;
  return actx_port_find(call, &port->observers, &id, (void**)observer);
}

static void stop_observer(void* observer) {
  actx_hub_stop_observing(observer);
}

static napi_status read_size(napi_env env, napi_value value, size_t* size) {
  int64_t number;
  ACTX_TRY(napi_get_value_int64(env, value, &number));
  *size = (size_t)number;
  return number >= 0 ? napi_ok : actx_throw_range(env, "A limit must not be negative");
}

// start(pattern, maxMessages, maxBytes) -> id
static napi_status start(actx_call* call) {
  actx_port* port = call->state;
  actx_queue_size limit;
  actx_text_argument pattern;
  ACTX_TRY(read_size(call->env, call->args[1], &limit.length));
  ACTX_TRY(read_size(call->env, call->args[2], &limit.bytes));
  ACTX_TRY(actx_text_read(call->env, call->args[0], &pattern));
  actx_observer* observer = actx_hub_observe(&port->member, pattern.text, limit);
  free(pattern.allocated);
  uint32_t id = observer == NULL ? 0 : actx_slots_add(&port->observers, observer);
  if (id != 0) return napi_create_uint32(call->env, id, &call->result);
  if (observer != NULL) stop_observer(observer);
  return actx_throw_no_memory(call->env);
}

// stop(id)
static napi_status stop(actx_call* call) {
  actx_port* port = call->state;
  uint32_t id;
  void* observer;
  ACTX_TRY(actx_port_find(call, &port->observers, &id, &observer));
  actx_slots_remove(&port->observers, id);
  stop_observer(observer);
  return napi_ok;
}

// matches(id, name) -> boolean
static napi_status matches(actx_call* call) {
  actx_observer* observer;
  actx_text_argument name;
  ACTX_TRY(find_observer(call, &observer));
  ACTX_TRY(actx_text_read(call->env, call->args[1], &name));
  bool is_match = actx_text_matches(observer->pattern, name.text);
  free(name.allocated);
  return napi_get_boolean(call->env, is_match, &call->result);
}

// isReady(id) -> boolean
static napi_status is_ready(actx_call* call) {
  actx_observer* observer;
  ACTX_TRY(find_observer(call, &observer));
  return napi_get_boolean(call->env, actx_observer_is_ready(observer), &call->result);
}

// dropped(id) -> count
static napi_status dropped(actx_call* call) {
  actx_observer* observer;
  ACTX_TRY(find_observer(call, &observer));
  uint64_t count = actx_queue_read_status(&observer->queue).dropped;
  return napi_create_double(call->env, (double)count, &call->result);
}

// uncloneable(id) -> count
static napi_status uncloneable(actx_call* call) {
  actx_observer* observer;
  ACTX_TRY(find_observer(call, &observer));
  uint64_t count = actx_queue_read_status(&observer->queue).uncloneable;
  return napi_create_double(call->env, (double)count, &call->result);
}

// Calls `receive(body, name, sender)` for each. An inbox's bodies are text, and the others' clones.
static napi_status deliver(actx_port* port, actx_queue* queue, const actx_batch* batch,
                           napi_value receive) {
  napi_env env = port->part.thread->env;
  napi_value args[3];
  const actx_message* previous = NULL;
  for (const actx_message* message = NULL; (message = actx_batch_next(batch, message)) != NULL;) {
    if (queue == &port->member.inbox) {
      ACTX_TRY(napi_create_string_utf8(env, message->body, message->size, &args[0]));
    } else {
      args[0] = actx_engine_deserialize(port->part.thread->engine, message->body, message->size);
    }
    if (args[0] == NULL) {
      actx_queue_count_uncloneable(queue);
      continue;
    }
    if (previous == NULL || actx_text_compare(previous->name, message->name) != 0) {
      ACTX_TRY(actx_text_write(env, message->name, &args[1]));
    }
    previous = message;
    ACTX_TRY(napi_create_uint32(env, message->sender, &args[2]));
    ACTX_TRY(napi_call_function(env, receive, receive, ACTX_COUNT(args), args, NULL));
  }
  return napi_ok;
}

// Leaves what arrives meanwhile for the next turn, so that a busy sender cannot starve the loop.
static napi_status drain_queue(actx_call* call, actx_queue* queue, napi_value receive) {
  ACTX_TRY(actx_expect(call->env, receive, napi_function));
  for (size_t left = actx_queue_read_status(queue).size.length; left > 0;) {
    napi_handle_scope scope;
    ACTX_TRY(napi_open_handle_scope(call->env, &scope));
    actx_batch* batch = actx_queue_take(queue);
    left = batch == NULL || actx_batch_length(batch) > left ? 0 : left - actx_batch_length(batch);
    napi_status status = batch == NULL ? napi_ok : deliver(call->state, queue, batch, receive);
    actx_batch_free(batch);
    ACTX_TRY(napi_close_handle_scope(call->env, scope));
    ACTX_TRY(status);
  }
  return napi_ok;
}

// drain(id, receive)
static napi_status drain(actx_call* call) {
  actx_observer* observer;
  ACTX_TRY(find_observer(call, &observer));
  actx_observer_retain(observer);  // `receive` may stop it.
  napi_status status = drain_queue(call, &observer->queue, call->args[1]);
  actx_observer_release(observer);
  return status;
}

// drainInbox(receive)
static napi_status drain_inbox(actx_call* call) {
  actx_port* port = call->state;
  return drain_queue(call, &port->member.inbox, call->args[0]);
}

// newTargets() -> [serial, pattern][] of those to forward to, or undefined if nothing has changed
static napi_status new_targets(actx_call* call) {
  actx_port* port = call->state;
  napi_env env = call->env;
  uint64_t known = port->targets.serial;
  size_t known_count = port->targets.count;
  if (!actx_targets_update(&port->targets, &port->member)) return actx_throw_no_memory(env);
  if (port->targets.serial == known || port->targets.count + known_count == 0) return napi_ok;
  ACTX_TRY(napi_create_array(env, &call->result));
  for (uint32_t i = 0; i < port->targets.count; i++) {
    napi_value serial;
    napi_value pattern;
    napi_value pair;
    ACTX_TRY(napi_create_double(env, (double)port->targets.observers[i]->serial, &serial));
    ACTX_TRY(actx_text_write(env, port->targets.observers[i]->pattern, &pattern));
    ACTX_TRY(napi_create_array(env, &pair));
    ACTX_TRY(napi_set_element(env, pair, 0, serial));
    ACTX_TRY(napi_set_element(env, pair, 1, pattern));
    ACTX_TRY(napi_set_element(env, call->result, i, pair));
  }
  return napi_ok;
}

// confirmTargets()
static napi_status confirm_targets(actx_call* call) {
  actx_port* port = call->state;
  actx_targets_confirm(&port->targets, &port->member);
  return napi_ok;
}

static actx_queue* target_queue(const actx_targets* targets, int64_t serial) {
  for (size_t i = 0; i < targets->count; i++) {
    if (targets->observers[i]->serial == (uint64_t)serial) return &targets->observers[i]->queue;
  }
  return NULL;
}

// forward(serial, name, threadId, message)
static napi_status forward(actx_call* call) {
  actx_port* port = call->state;
  int64_t serial;
  uint32_t sender;
  actx_text_argument name;
  ACTX_TRY(napi_get_value_int64(call->env, call->args[0], &serial));
  ACTX_TRY(napi_get_value_uint32(call->env, call->args[2], &sender));
  ACTX_TRY(actx_text_read(call->env, call->args[1], &name));
  size_t size = 0;
  bool terminated = false;
  uint8_t* body =
      actx_engine_serialize(port->part.thread->engine, call->args[3], &size, &terminated);
  // Only now, since the message's getters may have changed the targets.
  actx_queue* queue = target_queue(&port->targets, serial);
  if (queue == NULL) {
    free(body);
  } else if (body == NULL) {
    // A publish() that its worker's end cut short never happened.
    if (!terminated) actx_queue_count_uncloneable(queue);
  } else {
    actx_queue_push(queue, (actx_message){name.text, sender, body, size});
  }
  free(name.allocated);
  return napi_ok;
}

napi_status actx_port_export_observers(actx_port* port, napi_value exports) {
  static const actx_method methods[] = {
      {"start", start},
      {"stop", stop},
      {"matches", matches},
      {"isReady", is_ready},
      {"dropped", dropped},
      {"uncloneable", uncloneable},
      {"drain", drain},
      {"drainInbox", drain_inbox},
      {"newTargets", new_targets},
      {"confirmTargets", confirm_targets},
      {"forward", forward},
  };
  return actx_export(&port->part, exports, "observers", methods, ACTX_COUNT(methods));
}

void actx_port_release_observers(actx_port* port) {
  actx_slots_clear(&port->observers, stop_observer);
  actx_targets_clear(&port->targets);
}
