#include "tracker/ledger.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

// Anything that is not a number from 0 to 2^63 reads as 0.
static uint64_t to_integer(double value) {
  return value >= 0 && value < 0x1p63 ? (uint64_t)(int64_t)value : 0;
}

static uint64_t elapsed(uint64_t from, uint64_t to) {
  return to > from ? to - from : 0;
}

static uint64_t track_of(const actx_resource* resource) {
  bool labelled = resource != NULL && resource->request != NULL;
  return ACTX_TRACK_UNLABELLED + (labelled ? resource->request->serial : 0);
}

actx_type* actx_ledger_define(actx_ledger* ledger, const char* name, size_t length) {
  if (ledger->type_count == ACTX_TYPES_MAX || length > ACTX_TYPE_NAME_MAX) return NULL;
  actx_type* type = calloc(1, sizeof(*type) + ACTX_JSON_QUOTED_MAX(length) + 1);
  if (type == NULL) return NULL;
  actx_json_quote(type->quoted_name, name, length);
  ledger->types[ledger->type_count++] = type;
  return type;
}

static void on_init(actx_ledger* ledger, const actx_event* event, uint64_t time, uint32_t index) {
  uint64_t id = to_integer(event->id);
  uint64_t type = to_integer(event->code) >> ACTX_EVENT_KIND_BITS;
  if (type >= ledger->type_count || actx_resources_find(&ledger->resources, id) != NULL) {
    ledger->dropped_events++;
    return;
  }
  actx_request* request = ledger->request;
  ledger->types[type]->created++;
  if (request != NULL) request->totals[ACTX_TOTAL_CREATED]++;

  const actx_scope* scope = ledger->depth > 0 ? &ledger->scopes[ledger->depth - 1] : NULL;
  uint64_t trigger_id = to_integer(event->trigger_id);
  actx_resource* parent = actx_resources_find(&ledger->resources, trigger_id);
  // What is chained to a promise that settled long ago was also caused by the running callback.
  if (parent == NULL && trigger_id >= ACTX_FIRST_PROMISE_ID && scope != NULL) {
    parent = scope->resource;
  }
  actx_resource* resource = actx_resources_add(&ledger->resources, id, parent);
  if (resource == NULL) {
    ledger->dropped_resources++;
    return;
  }
  resource->type = (uint16_t)type;
  resource->object_index = index;
  resource->trigger_id = trigger_id;
  resource->created = resource->idle_since = time;
  resource->origin_track = scope != NULL ? track_of(scope->resource) : ACTX_TRACK_OUTSIDE;
  ledger->types[type]->alive++;
  if (request != NULL) {
    resource->request = actx_request_hold(request);
    request->totals[ACTX_TOTAL_ALIVE]++;
  }
}

void actx_ledger_end(actx_ledger* ledger, actx_resource* resource) {
  if (!resource->alive) return;
  ledger->types[resource->type]->alive--;
  if (resource->request != NULL) resource->request->totals[ACTX_TOTAL_ALIVE]--;
  if (resource->watch != NULL) ledger->unwatch(resource);
  actx_resources_end(&ledger->resources, resource);
}

static bool make_room_for_scope(actx_ledger* ledger) {
  if (ledger->depth == ACTX_SCOPES_MAX) return false;
  actx_scope* scopes = actx_array_reserve(ledger->scopes, &ledger->scope_capacity,
                                          ledger->depth + 1, sizeof(*scopes));
  if (scopes != NULL) ledger->scopes = scopes;
  return scopes != NULL;
}

static void on_before(actx_ledger* ledger, uint64_t id, uint64_t time) {
  if (ledger->depth == ledger->scope_capacity && !make_room_for_scope(ledger)) {
    ledger->dropped_events++;
    return;
  }
  actx_resource* resource = actx_resources_find(&ledger->resources, id);
  size_t untracked = id >= ACTX_FIRST_PROMISE_ID ? ACTX_TYPE_PROMISE : ACTX_TYPE_UNTRACKED;
  actx_type* type = ledger->types[resource != NULL ? resource->type : untracked];
  bool is_first = resource != NULL && !resource->has_run;
  ledger->scopes[ledger->depth++] = (actx_scope){id, resource, type, time, 0, is_first};
  type->callbacks++;
  if (resource == NULL) return;

  actx_resources_pin(resource);
  uint64_t waited = elapsed(resource->idle_since, time);
  resource->has_run = true;
  resource->idle_since = UINT64_MAX;  // It does not wait for a scope inside its own.
  actx_histogram_add(&type->wait, waited);
  if (resource->request != NULL) {
    resource->request->totals[ACTX_TOTAL_CALLBACKS]++;
    resource->request->totals[ACTX_TOTAL_WAIT] += (waited + 500) / 1000;
  }
}

// Returns NULL if the track has its name already.
static char* name_track(actx_request* request) {
  if (request == NULL || request->has_track) return NULL;
  char* name = malloc(ACTX_JSON_QUOTED_MAX(request->length) + 1);
  if (name == NULL) return NULL;
  name[actx_json_quote(name, request->label, request->length)] = '\0';
  request->has_track = true;
  return name;
}

static void report_slice(actx_ledger* ledger, const actx_scope* scope, uint64_t duration) {
  actx_resource* resource = scope->resource;
  actx_slice slice = {.name = scope->type->quoted_name,
                      .track_name = resource != NULL ? name_track(resource->request) : NULL,
                      .id = scope->id,
                      .track = track_of(resource),
                      .start = scope->start,
                      .duration = duration};
  if (resource != NULL && scope->is_first) {
    slice.origin_track = resource->origin_track;
    // A resource that took the time of its creator's end must still point inside that slice.
    slice.origin_time = elapsed(1, resource->created);
  }
  ledger->on_slice(ledger, &slice);
}

static void leave_scope(actx_ledger* ledger, uint64_t time) {
  const actx_scope* scope = &ledger->scopes[--ledger->depth];
  uint64_t duration = elapsed(scope->start, time);
  uint64_t own = elapsed(scope->nested, duration);
  if (ledger->depth > 0) ledger->scopes[ledger->depth - 1].nested += duration;
  actx_histogram_add(&scope->type->run, own);
  if (ledger->on_slice != NULL) report_slice(ledger, scope, duration);

  actx_resource* resource = scope->resource;
  if (resource == NULL) return;
  resource->idle_since = time;
  if (resource->request != NULL) resource->request->totals[ACTX_TOTAL_RUN] += own;
  if (scope->type->runs_once) actx_ledger_end(ledger, resource);
  actx_resources_unpin(&ledger->resources, resource);
}

// A callback that began before the tracker did had no `before`, and one that threw may have no
// `after`.
static void on_after(actx_ledger* ledger, uint64_t id, uint64_t time) {
  size_t depth = ledger->depth;
  while (depth > 0 && ledger->scopes[depth - 1].id != id) depth--;
  while (depth > 0 && ledger->depth >= depth) leave_scope(ledger, time);
}

void actx_ledger_unwind(actx_ledger* ledger, uint64_t now) {
  while (ledger->depth > 0) leave_scope(ledger, now);
}

static void on_end(actx_ledger* ledger, uint64_t id) {
  actx_resource* resource = actx_resources_find(&ledger->resources, id);
  if (resource != NULL) actx_ledger_end(ledger, resource);
}

static void on_request(actx_ledger* ledger, uint64_t record) {
  bool named = record > 0 && record <= UINT32_MAX;
  actx_request* request = named ? ledger->find_request(ledger, (uint32_t)record) : NULL;
  if (named && request == NULL) ledger->dropped_events++;
  actx_request_hold(request);
  actx_request_release(ledger->request);
  ledger->request = request;
}

static actx_event event_at(const void* bytes, size_t index) {
  actx_event event;
  memcpy(&event, (const char*)bytes + index * sizeof(event), sizeof(event));
  return event;
}

void actx_ledger_read(actx_ledger* ledger, const void* bytes, size_t size, uint64_t now) {
  size_t count = size / sizeof(actx_event);
  size_t next_timed = 0;
  uint64_t time = 0;
  uint32_t inits = 0;
  for (size_t i = 0; i < count; i++) {
    if (next_timed <= i) {
      for (time = 0; time == 0; next_timed++) {
        time = next_timed < count ? to_integer(event_at(bytes, next_timed).time) : now | 1;
      }
    }
    actx_event event = event_at(bytes, i);
    uint64_t id = to_integer(event.id);
    switch (to_integer(event.code) & ((1U << ACTX_EVENT_KIND_BITS) - 1)) {
      case ACTX_EVENT_INIT:
        on_init(ledger, &event, time, ++inits);
        break;
      case ACTX_EVENT_BEFORE:
        on_before(ledger, id, time);
        break;
      case ACTX_EVENT_AFTER:
        on_after(ledger, id, time);
        break;
      case ACTX_EVENT_END:
        on_end(ledger, id);
        break;
      case ACTX_EVENT_REQUEST:
        on_request(ledger, id);
        break;
      default:
        ledger->dropped_events++;
    }
  }
  // Each batch begins under no request.
  on_request(ledger, 0);
}

void actx_ledger_clear(actx_ledger* ledger) {
  for (actx_resource* each = ledger->resources.oldest; each != NULL; each = each->newer) {
    if (each->watch != NULL) ledger->unwatch(each);
  }
  actx_resources_clear(&ledger->resources);
  actx_requests_clear(&ledger->requests);
  actx_stacks_clear(&ledger->stacks);
  while (ledger->type_count > 0) free(ledger->types[--ledger->type_count]);
  free(ledger->scopes);
}
