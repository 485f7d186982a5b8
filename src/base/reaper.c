#include "base/reaper.h"

#include <stdlib.h>

#include "base/array.h"

// V8 knows each handle's address, so entries live in chunks that never move.
enum { CHUNK_ENTRIES = 1024 };

typedef struct actx_watched {
  actx_weak object;
  double tag;
} actx_watched;

static actx_watched* entry_at(const actx_reaper* reaper, size_t index) {
  return &reaper->chunks[index / CHUNK_ENTRIES][index % CHUNK_ENTRIES];
}

static void free_unused_chunks(actx_reaper* reaper) {
  size_t used = (reaper->count + CHUNK_ENTRIES - 1) / CHUNK_ENTRIES;
  while (reaper->chunk_count > used) free(reaper->chunks[--reaper->chunk_count]);
}

void actx_reaper_sweep(actx_reaper* reaper) {
  if (!reaper->sweep_due) return;
  bool full = reaper->full_sweep_due;
  reaper->sweep_due = reaper->full_sweep_due = false;

  size_t kept = full ? 0 : reaper->survived_twice;
  size_t survived_twice = kept;
  for (size_t i = kept; i < reaper->count; i++) {
    actx_watched* entry = entry_at(reaper, i);
    if (entry->object.handle == NULL) {
      reaper->on_dead(reaper, entry->tag);
      continue;
    }
    if (kept != i) {
      actx_watched* place = entry_at(reaper, kept);
      actx_weak_move(&place->object, &entry->object);
      place->tag = entry->tag;
    }
    kept++;
    if (i < reaper->survived_once) survived_twice = kept;
  }
  reaper->count = reaper->survived_once = kept;
  reaper->survived_twice = survived_twice;
  if (full) free_unused_chunks(reaper);
}

static void on_check(uv_check_t* check) {
  actx_reaper* reaper = ACTX_CONTAINER_OF(check, actx_reaper, check);
  uv_check_stop(check);
  napi_env env = reaper->thread->env;
  napi_handle_scope scope;
  if (napi_open_handle_scope(env, &scope) != napi_ok) return;
  actx_reaper_sweep(reaper);
  if (reaper->on_swept != NULL) reaper->on_swept(reaper);
  (void)napi_close_handle_scope(env, scope);  // Cannot fail for the scope just opened.
}

static void on_gc(actx_gc_listener* listener, bool full) {
  actx_reaper* reaper = ACTX_CONTAINER_OF(listener, actx_reaper, gc);
  if (reaper->count == 0) return;
  reaper->sweep_due = true;
  reaper->full_sweep_due |= full;
  uv_check_start(&reaper->check, on_check);
}

void actx_reaper_init(actx_reaper* reaper, actx_thread* thread,
                      void (*on_dead)(actx_reaper*, double), void (*on_swept)(actx_reaper*)) {
  reaper->thread = thread;
  reaper->on_dead = on_dead;
  reaper->on_swept = on_swept;
  reaper->gc.on_gc = on_gc;
}

static bool add_chunk(actx_reaper* reaper) {
  actx_watched** chunks = actx_array_reserve(reaper->chunks, &reaper->chunk_capacity,
                                             reaper->chunk_count + 1, sizeof(actx_watched*));
  if (chunks == NULL) return false;
  reaper->chunks = chunks;
  actx_watched* chunk = malloc(CHUNK_ENTRIES * sizeof(*chunk));
  if (chunk == NULL) return false;
  chunks[reaper->chunk_count++] = chunk;
  return true;
}

bool actx_reaper_watch(actx_reaper* reaper, napi_value object, double tag) {
  if (!reaper->started) {
    reaper->started = true;
    uv_check_init(reaper->thread->loop, &reaper->check);
    uv_unref((uv_handle_t*)&reaper->check);
    actx_engine_add_gc_listener(reaper->thread->engine, &reaper->gc);
  }
  // A long run of microtasks never reaches the loop.
  actx_reaper_sweep(reaper);
  if (reaper->count == reaper->chunk_count * CHUNK_ENTRIES && !add_chunk(reaper)) return false;
  actx_watched* entry = entry_at(reaper, reaper->count++);
  actx_weak_set(reaper->thread->engine, &entry->object, object);
  entry->tag = tag;
  return true;
}

void actx_reaper_stop(actx_reaper* reaper) {
  if (!reaper->started) return;
  for (size_t i = 0; i < reaper->count; i++) actx_weak_clear(&entry_at(reaper, i)->object);
  reaper->count = reaper->survived_once = reaper->survived_twice = 0;
  free_unused_chunks(reaper);
  free(reaper->chunks);
  actx_engine_remove_gc_listener(reaper->thread->engine, &reaper->gc);
  actx_thread_close(reaper->thread, (uv_handle_t*)&reaper->check);
}
