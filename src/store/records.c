#include "store/records.h"

#include <stdlib.h>
#include <string.h>

#include "base/js.h"
#include "base/reaper.h"
#include "base/slots.h"

typedef struct actx_records {
  actx_part part;
  actx_reaper reaper;
  actx_slots table;
  uint64_t last_serial;
  napi_ref key;   // The key under which frames hold a record; also names our entry in a Map.
  napi_ref cell;  // Stands in for the engine's slot where that is not safe.
} actx_records;

const actx_record* actx_record_get(actx_thread* thread, uint32_t id) {
  return actx_slots_get(&thread->records->table, id);
}

static void remove_record(actx_records* records, uint32_t id) {
  free(actx_slots_get(&records->table, id));
  actx_slots_remove(&records->table, id);
}

// Follows the frame's layout in lib/store/frame.js: the record's key has index 0, so its entry lies
// along the left edge of the tree.
static napi_status read_current(actx_records* records, uint32_t* id) {
  napi_env env = records->part.thread->env;
  actx_engine* engine = records->part.thread->engine;
  napi_value key;
  napi_value frame;
  ACTX_TRY(napi_get_reference_value(env, records->key, &key));
  if (records->cell == NULL) {
    frame = actx_engine_slot(engine);
  } else {
    ACTX_TRY(napi_get_reference_value(env, records->cell, &frame));
    frame = actx_engine_peek(engine, frame, "context");
  }
  napi_value in_map = actx_engine_peek_map(engine, frame, key);
  if (in_map != NULL) frame = in_map;

  for (; frame != NULL; frame = actx_engine_peek(engine, frame, "left")) {
    if (actx_engine_is_same(actx_engine_peek(engine, frame, "key"), key)) {
      napi_value record = actx_engine_peek(engine, frame, "value");
      return napi_get_value_uint32(env, actx_engine_peek(engine, record, "id"), id);
    }
  }
  return napi_ok;
}

uint32_t actx_record_current(actx_thread* thread) {
  napi_handle_scope scope;
  if (thread->records->key == NULL || napi_open_handle_scope(thread->env, &scope) != napi_ok) {
    return 0;
  }
  uint32_t id = 0;
  napi_status status = read_current(thread->records, &id);
  return napi_close_handle_scope(thread->env, scope) == napi_ok && status == napi_ok ? id : 0;
}

// locate(key, cell | undefined): says where the running code's record is found.
static napi_status locate(actx_call* call) {
  actx_records* records = call->state;
  ACTX_TRY(actx_expect(call->env, call->args[0], napi_object));
  napi_valuetype type;
  ACTX_TRY(napi_typeof(call->env, call->args[1], &type));
  bool has_cell = type != napi_undefined;
  if (has_cell) ACTX_TRY(actx_expect(call->env, call->args[1], napi_object));
  ACTX_TRY(actx_set_reference(call->env, &records->cell, has_cell ? call->args[1] : NULL));
  return actx_set_reference(call->env, &records->key, call->args[0]);
}

// create(owner, label) -> id: the record is held for as long as `owner` lives.
static napi_status create(actx_call* call) {
  actx_records* records = call->state;
  char label[ACTX_LABEL_MAX + 1];
  size_t length;
  ACTX_TRY(actx_expect(call->env, call->args[0], napi_object));
  ACTX_TRY(napi_get_value_string_utf8(call->env, call->args[1], label, sizeof(label), &length));

  actx_record* record = malloc(sizeof(*record) + length + 1);
  if (record == NULL) return actx_throw_no_memory(call->env);
  record->serial = ++records->last_serial;
  record->length = (uint32_t)length;
  memcpy(record->label, label, length + 1);

  uint32_t id = actx_slots_add(&records->table, record);
  if (id == 0) {
    free(record);
    return actx_throw_no_memory(call->env);
  }
  if (!actx_reaper_watch(&records->reaper, call->args[0], id)) {
    remove_record(records, id);
    return actx_throw_no_memory(call->env);
  }
  return napi_create_uint32(call->env, id, &call->result);
}

static void on_owner_dead(actx_reaper* reaper, double id) {
  remove_record(ACTX_CONTAINER_OF(reaper, actx_records, reaper), (uint32_t)id);
}

static void stop(actx_part* part) {
  actx_records* records = (actx_records*)part;
  actx_reaper_stop(&records->reaper);
  actx_drop_reference(part->thread->env, &records->key);
  actx_drop_reference(part->thread->env, &records->cell);
}

static void release(actx_part* part) {
  actx_slots_clear(&((actx_records*)part)->table, free);
}

napi_status actx_records_init(actx_thread* thread, napi_value exports) {
  static const actx_method methods[] = {{"locate", locate}, {"create", create}};
  actx_records* records = actx_thread_add_part(thread, sizeof(*records), stop, release);
  if (records == NULL) return actx_throw_no_memory(thread->env);
  actx_reaper_init(&records->reaper, thread, on_owner_dead, NULL);
  thread->records = records;
  return actx_export(&records->part, exports, "records", methods, ACTX_COUNT(methods));
}
