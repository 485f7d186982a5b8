#include "tracker/objects.h"

#include <stdlib.h>

enum { SWEEP_MARGIN = 256 };

static actx_weak* weak_of(actx_resource* resource) {
  return (actx_weak*)(void*)&resource->watch;
}

// JavaScript may end any resource, so one is looked up again after each call that can run some.
static actx_resource* find_alive(actx_tracker* tracker, uint64_t id) {
  actx_resource* resource = actx_resources_find(&tracker->ledger.resources, id);
  return resource != NULL && resource->alive ? resource : NULL;
}

napi_status actx_objects_watch(actx_tracker* tracker, napi_value objects) {
  napi_env env = tracker->thread->env;
  actx_resource* resource = tracker->ledger.resources.newest;
  for (; resource != NULL && resource->object_index != 0; resource = resource->older) {
    uint64_t id = resource->id;
    uint32_t index = resource->object_index - 1;
    resource->object_index = 0;
    napi_value object;
    ACTX_TRY(napi_get_element(env, objects, index, &object));
    resource = find_alive(tracker, id);
    if (resource == NULL) break;
    if (resource->watch == NULL && actx_expect(env, object, napi_object) == napi_ok) {
      actx_weak_set(tracker->thread->engine, weak_of(resource), object);
    }
  }
  return napi_ok;
}

void actx_objects_unwatch(actx_resource* resource) {
  actx_weak_clear(weak_of(resource));
}

napi_value actx_objects_of(actx_tracker* tracker, const actx_resource_batch* batch) {
  actx_engine* engine = tracker->thread->engine;
  napi_value objects[ACTX_BATCH_MAX];
  for (size_t i = 0; i < batch->count; i++) {
    objects[i] = actx_weak_get(engine, weak_of(batch->resources[i]));
  }
  return actx_engine_array(engine, objects, batch->count);
}

static napi_status visit_some(actx_call* call, actx_tracker* tracker, actx_batch_visitor visit,
                              const uint64_t* ids, size_t count) {
  actx_resource_batch batch;
  batch.count = 0;
  for (size_t i = 0; i < count && i < ACTX_BATCH_MAX; i++) {
    actx_resource* resource = find_alive(tracker, ids[i]);
    if (resource != NULL) batch.resources[batch.count++] = resource;
  }
  napi_handle_scope scope;
  ACTX_TRY(napi_open_handle_scope(call->env, &scope));
  napi_status status = visit(call, tracker, &batch);
  ACTX_TRY(napi_close_handle_scope(call->env, scope));
  return status;
}

// A sweep ends the collected resources at once, and visits only those that can be asked.
static napi_status visit_alive(actx_call* call, actx_tracker* tracker, actx_batch_visitor visit,
                               bool is_sweep) {
  actx_ledger* ledger = &tracker->ledger;
  uint64_t* ids = malloc((ledger->resources.alive + 1) * sizeof(*ids));
  if (ids == NULL) return actx_throw_no_memory(call->env);
  size_t count = 0;
  for (actx_resource *each = ledger->resources.oldest, *next; each != NULL; each = next) {
    next = each->newer;
    if (is_sweep && each->watch == NULL) {
      actx_ledger_end(ledger, each);
    } else if (!is_sweep || ledger->types[each->type]->is_asked) {
      ids[count++] = each->id;
    }
  }
  napi_status status = napi_ok;
  for (size_t i = 0; i < count && status == napi_ok; i += ACTX_BATCH_MAX) {
    status = visit_some(call, tracker, visit, ids + i, count - i);
  }
  free(ids);
  return status;
}

napi_status actx_objects_each(actx_call* call, actx_tracker* tracker, actx_batch_visitor visit) {
  return visit_alive(call, tracker, visit, false);
}

static napi_status end_listed(napi_env env, actx_tracker* tracker, napi_value ids) {
  uint32_t count;
  ACTX_TRY(napi_get_array_length(env, ids, &count));
  for (uint32_t i = 0; i < count; i++) {
    napi_value item;
    int64_t id;
    ACTX_TRY(napi_get_element(env, ids, i, &item));
    ACTX_TRY(napi_get_value_int64(env, item, &id));
    actx_resource* resource = find_alive(tracker, (uint64_t)id);
    if (resource != NULL) actx_ledger_end(&tracker->ledger, resource);
  }
  return napi_ok;
}

static napi_status end_if_over(actx_call* call, actx_tracker* tracker,
                               const actx_resource_batch* batch) {
  napi_value args[2] = {actx_objects_of(tracker, batch)};
  double(*pairs)[2];
  ACTX_TRY(
      napi_create_arraybuffer(call->env, batch->count * sizeof(*pairs), (void**)&pairs, &args[1]));
  for (size_t i = 0; i < batch->count; i++) {
    pairs[i][0] = (double)batch->resources[i]->id;
    pairs[i][1] = batch->resources[i]->type;
  }
  napi_value ended;
  ACTX_TRY(napi_call_function(call->env, args[0], call->args[1], ACTX_COUNT(args), args, &ended));
  return end_listed(call->env, tracker, ended);
}

napi_status actx_objects_sweep(actx_call* call, actx_tracker* tracker) {
  ACTX_TRY(actx_expect(call->env, call->args[1], napi_function));
  if (!tracker->running) return napi_ok;
  napi_status status = visit_alive(call, tracker, end_if_over, true);
  tracker->alive_after_sweep = tracker->ledger.resources.alive;
  tracker->dropped_at_sweep = tracker->ledger.dropped_resources;
  return status;
}

// Waiting for the number to double makes the cost per resource constant.
bool actx_objects_need_sweep(const actx_tracker* tracker) {
  uint64_t dropped = tracker->ledger.dropped_resources - tracker->dropped_at_sweep;
  return tracker->ledger.resources.alive + dropped > 2 * tracker->alive_after_sweep + SWEEP_MARGIN;
}
