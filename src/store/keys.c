#include "store/keys.h"

#include <stdlib.h>

#include "base/js.h"
#include "base/reaper.h"
#include "base/slots.h"

// A weak handle costs many times a whole run(), so a busy storage cannot afford one per frame.
enum { WATCHED_FRAMES_MAX = 32 };

typedef struct {
  uint32_t frame_count;
  actx_weak frames[WATCHED_FRAMES_MAX];
} storage_key;

typedef struct {
  actx_part part;
  actx_reaper reaper;
  actx_slots table;
} key_table;

static napi_status empty_frames(actx_thread* thread, storage_key* key) {
  napi_value undefined;
  ACTX_TRY(napi_get_undefined(thread->env, &undefined));
  while (key->frame_count > 0) {
    actx_weak* weak = &key->frames[--key->frame_count];
    napi_value frame = actx_weak_get(thread->engine, weak);
    actx_weak_clear(weak);
    if (actx_engine_peek(thread->engine, frame, "value") != NULL) {
      ACTX_TRY(napi_set_named_property(thread->env, frame, "value", undefined));
    }
  }
  return napi_ok;
}

static void free_key(void* item) {
  storage_key* key = item;
  for (uint32_t i = 0; i < key->frame_count; i++) actx_weak_clear(&key->frames[i]);
  free(key);
}

static void on_storage_dead(actx_reaper* reaper, double index) {
  key_table* keys = ACTX_CONTAINER_OF(reaper, key_table, reaper);
  storage_key* key = actx_slots_get(&keys->table, (uint32_t)index);
  // This fails only while the thread stops, and the frames go with it.
  (void)empty_frames(reaper->thread, key);
  actx_slots_remove(&keys->table, (uint32_t)index);
  free_key(key);
}

// create(storage) -> index
static napi_status create(actx_call* call) {
  key_table* keys = call->state;
  ACTX_TRY(actx_expect(call->env, call->args[0], napi_object));
  actx_reaper_sweep(&keys->reaper);
  storage_key* key = calloc(1, sizeof(*key));
  uint32_t index = key == NULL ? 0 : actx_slots_add(&keys->table, key);
  if (index != 0 && actx_reaper_watch(&keys->reaper, call->args[0], index)) {
    return napi_create_uint32(call->env, index, &call->result);
  }
  if (index != 0) actx_slots_remove(&keys->table, index);
  free(key);
  return actx_throw_no_memory(call->env);
}

// watch(index, frame) -> whether the key has room for another frame
static napi_status watch(actx_call* call) {
  key_table* keys = call->state;
  uint32_t index;
  ACTX_TRY(napi_get_value_uint32(call->env, call->args[0], &index));
  ACTX_TRY(actx_expect(call->env, call->args[1], napi_object));
  // A frame may be copied after its storage has died.
  storage_key* key = actx_slots_get(&keys->table, index);
  if (key != NULL && key->frame_count < WATCHED_FRAMES_MAX) {
    actx_weak_set(keys->part.thread->engine, &key->frames[key->frame_count++], call->args[1]);
  }
  bool has_room = key != NULL && key->frame_count < WATCHED_FRAMES_MAX;
  return napi_get_boolean(call->env, has_room, &call->result);
}

// disable(index)
static napi_status disable(actx_call* call) {
  key_table* keys = call->state;
  uint32_t index;
  ACTX_TRY(napi_get_value_uint32(call->env, call->args[0], &index));
  storage_key* key = actx_slots_get(&keys->table, index);
  if (key == NULL) return actx_throw_range(call->env, "No storage has this key");
  return empty_frames(keys->part.thread, key);
}

static void stop(actx_part* part) {
  key_table* keys = (key_table*)part;
  actx_reaper_stop(&keys->reaper);
  actx_slots_clear(&keys->table, free_key);
}

napi_status actx_keys_init(actx_thread* thread, napi_value exports) {
  static const actx_method methods[] = {{"create", create}, {"watch", watch}, {"disable", disable}};
  key_table* keys = actx_thread_add_part(thread, sizeof(*keys), stop, NULL);
  if (keys == NULL) return actx_throw_no_memory(thread->env);
  actx_reaper_init(&keys->reaper, thread, on_storage_dead, NULL);
  return actx_export(&keys->part, exports, "keys", methods, ACTX_COUNT(methods));
}
