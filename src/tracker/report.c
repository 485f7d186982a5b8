#include "tracker/report.h"

#include <assert.h>

#include "tracker/fields.h"
#include "tracker/objects.h"

static const double NS_PER_MS = 1e6;

static actx_field count(const char* name, uint64_t value) {
  return (actx_field){name, (double)value, NULL};
}

static actx_field milliseconds(const char* name, uint64_t nanoseconds) {
  return (actx_field){name, (double)nanoseconds / NS_PER_MS, NULL};
}

static napi_status set_times(napi_env env, napi_value holder, const char* name,
                             const actx_histogram* times) {
  actx_field fields[] = {
      {"total", times->total / NS_PER_MS, NULL},
      milliseconds("p50", actx_histogram_quantile(times, 0.5)),
      milliseconds("p90", actx_histogram_quantile(times, 0.9)),
      milliseconds("p99", actx_histogram_quantile(times, 0.99)),
      milliseconds("max", times->max),
  };
  napi_value object;
  ACTX_TRY(actx_fields_object(env, fields, ACTX_COUNT(fields), &object));
  return napi_set_named_property(env, holder, name, object);
}

napi_status actx_report_types(actx_call* call, actx_tracker* tracker) {
  ACTX_TRY(napi_create_array(call->env, &call->result));
  for (size_t i = 0; i < tracker->ledger.type_count; i++) {
    const actx_type* type = tracker->ledger.types[i];
    actx_field fields[] = {count("created", type->created), count("alive", type->alive),
                           count("callbacks", type->callbacks)};
    napi_value row;
    ACTX_TRY(actx_fields_object(call->env, fields, ACTX_COUNT(fields), &row));
    ACTX_TRY(set_times(call->env, row, "wait", &type->wait));
    ACTX_TRY(set_times(call->env, row, "run", &type->run));
    ACTX_TRY(actx_fields_append(call->env, call->result, row));
  }
  return napi_ok;
}

napi_status actx_report_loop(actx_call* call, actx_tracker* tracker) {
  actx_turns turns = tracker->turns;
  if (tracker->running) actx_turns_next(&turns, tracker->thread->loop);
  // The last turn, which was cut short, has its time counted but is no whole turn.
  actx_field fields[] = {count("turns", turns.busy.count - 1),
                         {"busy", turns.busy.total / NS_PER_MS, NULL},
                         milliseconds("idle", turns.idle)};
  ACTX_TRY(actx_fields_object(call->env, fields, ACTX_COUNT(fields), &call->result));
  return set_times(call->env, call->result, "lag", &turns.busy);
}

napi_status actx_report_labels(actx_call* call, actx_tracker* tracker) {
  napi_env env = call->env;
  actx_tally* tally = &tracker->ledger.requests.tally;
  ACTX_TRY(napi_create_array(env, &call->result));
  for (actx_tally_row* row = NULL; (row = actx_tally_next(tally, row)) != NULL;) {
    actx_field fields[] = {
        count("requests", row->totals[ACTX_TOTAL_REQUESTS]),
        count("created", row->totals[ACTX_TOTAL_CREATED]),
        count("alive", row->totals[ACTX_TOTAL_ALIVE]),
        count("callbacks", row->totals[ACTX_TOTAL_CALLBACKS]),
        {"wait", (double)row->totals[ACTX_TOTAL_WAIT] / 1e3, NULL},
        milliseconds("run", row->totals[ACTX_TOTAL_RUN]),
    };
    napi_value entry;
    napi_value label;
    napi_value totals;
    ACTX_TRY(napi_create_array(env, &entry));
    ACTX_TRY(napi_create_string_utf8(env, row->label.text, row->label.length, &label));
    ACTX_TRY(actx_fields_object(env, fields, ACTX_COUNT(fields), &totals));
    ACTX_TRY(actx_fields_append(env, entry, label));
    ACTX_TRY(actx_fields_append(env, entry, totals));
    ACTX_TRY(actx_fields_append(env, call->result, entry));
  }
  return napi_ok;
}

napi_status actx_report_usage(actx_call* call, actx_tracker* tracker) {
  const actx_ledger* ledger = &tracker->ledger;
  actx_field fields[] = {
      count("resources", ledger->resources.count),
      count("bytes", ledger->resources.count * sizeof(actx_resource) +
                         ledger->resources.bucket_count * sizeof(void*) + ledger->stacks.bytes),
      count("droppedResources", ledger->dropped_resources),
      count("droppedEvents", ledger->dropped_events),
      count("droppedStacks", ledger->stacks.dropped),
      count("droppedSlices",
            tracker->trace != NULL ? actx_trace_dropped(tracker->trace) : tracker->dropped_slices),
  };
  return actx_fields_object(call->env, fields, ACTX_COUNT(fields), &call->result);
}

static napi_status labels_of(napi_env env, actx_tracker* tracker, const actx_resource_batch* batch,
                             napi_value* array) {
  napi_value labels[ACTX_BATCH_MAX] = {NULL};
  for (size_t i = 0; i < batch->count; i++) {
    const actx_request* request = batch->resources[i]->request;
    if (request == NULL) continue;
    ACTX_TRY(napi_create_string_utf8(env, request->label, request->length, &labels[i]));
  }
  *array = actx_engine_array(tracker->thread->engine, labels, batch->count);
  return napi_ok;
}

static napi_status add_rows(actx_call* call, actx_tracker* tracker,
                            const actx_resource_batch* batch) {
  napi_env env = call->env;
  napi_value args[3] = {actx_objects_of(tracker, batch)};
  actx_row* rows;
  ACTX_TRY(napi_create_arraybuffer(env, batch->count * sizeof(*rows), (void**)&rows, &args[1]));
  ACTX_TRY(labels_of(env, tracker, batch, &args[2]));
  for (size_t i = 0; i < batch->count; i++) {
    const actx_resource* resource = batch->resources[i];
    double age = ((double)tracker->asked_at - (double)resource->created) / NS_PER_MS;
    rows[i] =
        (actx_row){.id = (double)resource->id,
                   .type = resource->type,
                   .trigger_id = (double)resource->trigger_id,
                   .age = age > 0 ? age : 0,
                   .stack_serial = resource->stack != NULL ? (double)resource->stack->serial : 0,
                   .depth = (double)resource->depth};
  }
  return napi_call_function(env, args[0], call->args[1], ACTX_COUNT(args), args, NULL);
}

static napi_status begin_rows(actx_call* call, actx_tracker* tracker) {
  if (tracker->running) tracker->asked_at = uv_hrtime();
  return actx_expect(call->env, call->args[1], napi_function);
}

napi_status actx_report_alive(actx_call* call, actx_tracker* tracker) {
  ACTX_TRY(begin_rows(call, tracker));
  return actx_objects_each(call, tracker, add_rows);
}

// Sets `*resource` to NULL if there is none with that id.
static napi_status find(napi_env env, actx_tracker* tracker, napi_value id,
                        actx_resource** resource) {
  int64_t number;
  ACTX_TRY(napi_get_value_int64(env, id, &number));
  *resource = actx_resources_find(&tracker->ledger.resources, (uint64_t)number);
  return napi_ok;
}

napi_status actx_report_chain(actx_call* call, actx_tracker* tracker) {
  actx_resource* resource;
  ACTX_TRY(begin_rows(call, tracker));
  ACTX_TRY(find(call->env, tracker, call->args[2], &resource));
  if (resource == NULL) return napi_ok;
  static_assert((int)ACTX_CHAIN_MAX <= (int)ACTX_BATCH_MAX, "a chain fits in one batch");
  actx_resource_batch batch;
  batch.count = actx_resources_chain(resource, batch.resources);
  return add_rows(call, tracker, &batch);
}

static napi_status list_frames(actx_call* call, const actx_stack* stack) {
  ACTX_TRY(napi_create_array(call->env, &call->result));
  actx_call_site site;
  for (size_t offset = 0; actx_stack_read(stack, &offset, &site);) {
    actx_field fields[] = {{"function", 0, site.function},
                           {"file", 0, site.file},
                           {"line", site.line, NULL},
                           {"column", site.column, NULL}};
    napi_value frame;
    ACTX_TRY(actx_fields_object(call->env, fields, ACTX_COUNT(fields), &frame));
    ACTX_TRY(actx_fields_append(call->env, call->result, frame));
  }
  return napi_ok;
}

napi_status actx_report_stack(actx_call* call, actx_tracker* tracker) {
  actx_resource* resource;
  ACTX_TRY(find(call->env, tracker, call->args[1], &resource));
  if (resource == NULL || resource->stack == NULL) return napi_ok;
  actx_stack* stack = actx_stack_hold(resource->stack);
  napi_status status = list_frames(call, stack);
  actx_stack_release(stack);
  return status;
}
