// A port's methods for the names of its channels and their subscriber counts.

#include <stdlib.h>

#include "base/array.h"
#include "channel/port.h"

enum { PAGE_LENGTH = 1024 };

// Returns NULL when memory runs out. Ids go up one at a time, so one more page is always enough.
static _Atomic uint32_t* count_for(actx_port* port, uint32_t id) {
  if (id / PAGE_LENGTH == port->page_count) {
    _Atomic uint32_t** pages = actx_array_reserve(port->count_pages, &port->page_capacity,
                                                  port->page_count + 1, sizeof(*pages));
    if (pages == NULL) return NULL;
    port->count_pages = pages;
    pages[port->page_count] = calloc(PAGE_LENGTH, sizeof(**pages));
    if (pages[port->page_count] == NULL) return NULL;
    port->page_count++;
  }
  return &port->count_pages[id / PAGE_LENGTH][id % PAGE_LENGTH];
}

// Returns 0 when memory runs out.
static uint32_t add_holder(actx_port* port, actx_text name) {
  actx_holder* holder = malloc(sizeof(*holder));
  uint32_t id = holder == NULL ? 0 : actx_slots_add(&port->holders, holder);
  _Atomic uint32_t* count = id == 0 ? NULL : count_for(port, id);
  if (count != NULL) {
    // Relaxed, as no other thread can see it until the hub's lock has been taken.
    atomic_store_explicit(count, 0, memory_order_relaxed);
    *holder = (actx_holder){.member = &port->member, .subscribers = count};
    if (actx_hub_hold(holder, name)) return id;
  }
  if (id != 0) actx_slots_remove(&port->holders, id);
  free(holder);
  return 0;
}

static void free_holder(void* holder) {
  actx_hub_let_go(holder);
  free(holder);
}

// add(name) -> id
static napi_status add(actx_call* call) {
  actx_text_argument name;
  ACTX_TRY(actx_text_read(call->env, call->args[0], &name));
  uint32_t id = add_holder(call->state, name.text);
  free(name.allocated);
  if (id == 0) return actx_throw_no_memory(call->env);
  return napi_create_uint32(call->env, id, &call->result);
}

// remove(id)
static napi_status remove_name(actx_call* call) {
  actx_port* port = call->state;
  uint32_t id;
  void* holder;
  ACTX_TRY(actx_port_find(call, &port->holders, &id, &holder));
  actx_slots_remove(&port->holders, id);
  free_holder(holder);
  return napi_ok;
}

// review(id)
static napi_status review(actx_call* call) {
  actx_port* port = call->state;
  uint32_t id;
  void* holder;
  ACTX_TRY(actx_port_find(call, &port->holders, &id, &holder));
  actx_hub_review(holder);
  return napi_ok;
}

// publishers() -> ArrayBuffer over the count of published topics
static napi_status publishers(actx_call* call) {
  return napi_create_external_arraybuffer(call->env, (void*)&actx_hub_published_count,
                                          sizeof(uint32_t), NULL, NULL, &call->result);
}

// page(index) -> ArrayBuffer over that page of counts. The port owns the memory.
static napi_status page(actx_call* call) {
  actx_port* port = call->state;
  uint32_t index;
  ACTX_TRY(napi_get_value_uint32(call->env, call->args[0], &index));
  if (index >= port->page_count) return actx_throw_range(call->env, "No page has this index");
  return napi_create_external_arraybuffer(call->env, (void*)port->count_pages[index],
                                          PAGE_LENGTH * sizeof(uint32_t), NULL, NULL,
                                          &call->result);
}

static napi_status visit_row(napi_env env, napi_value visit, const actx_topic_row* row) {
  napi_value args[4];
  ACTX_TRY(actx_text_write(env, row->topic->name, &args[0]));
  ACTX_TRY(napi_create_double(env, (double)row->subscribers_here, &args[1]));
  ACTX_TRY(napi_create_double(env, (double)row->subscribers_elsewhere, &args[2]));
  ACTX_TRY(napi_create_double(env, (double)row->dropped, &args[3]));
  return napi_call_function(env, visit, visit, ACTX_COUNT(args), args, NULL);
}

static napi_status visit_topics(actx_call* call, const actx_text* pattern) {
  actx_port* port = call->state;
  ACTX_TRY(actx_expect(call->env, call->args[0], napi_function));
  actx_topic_list list;
  if (!actx_hub_list(&port->member, pattern, &list)) return actx_throw_no_memory(call->env);
  napi_status status = napi_ok;
  for (size_t i = 0; i < list.count && status == napi_ok; i++) {
    status = visit_row(call->env, call->args[0], &list.rows[i]);
  }
  actx_topic_list_free(&list);
  return status;
}

// forEach(visit)
static napi_status for_each(actx_call* call) {
  return visit_topics(call, NULL);
}

// forEachMatch(visit, pattern)
static napi_status for_each_match(actx_call* call) {
  actx_text_argument pattern;
  ACTX_TRY(actx_text_read(call->env, call->args[1], &pattern));
  napi_status status = visit_topics(call, &pattern.text);
  free(pattern.allocated);
  return status;
}

napi_status actx_port_export_names(actx_port* port, napi_value exports) {
  static const actx_method methods[] = {
      {"add", add},
      {"remove", remove_name},
      {"review", review},
      {"publishers", publishers},
      {"page", page},
      {"forEach", for_each},
      {"forEachMatch", for_each_match},
  };
  return actx_export(&port->part, exports, "names", methods, ACTX_COUNT(methods));
}

void actx_port_release_names(actx_port* port) {
  actx_slots_clear(&port->holders, free_holder);
  while (port->page_count > 0) free((void*)port->count_pages[--port->page_count]);
  free((void*)port->count_pages);
}
