// Tells a part which of the objects it watches have been collected, without keeping any alive.
//
// The handles have no finalizers, which cost several times as much: V8 merely clears them, and a
// sweep after each collection finds the cleared ones. Memory follows the objects that are alive.

#ifndef ACTX_BASE_REAPER_H
#define ACTX_BASE_REAPER_H

#include "base/thread.h"

typedef struct actx_reaper actx_reaper;

struct actx_reaper {
  // Called for each dead object in the order they were watched, from the loop or from inside
  // actx_reaper_watch(). A handle scope is open. It must not call JavaScript or this reaper.
  void (*on_dead)(actx_reaper* reaper, double tag);
  // Optional. Called from the loop after a collection, in a handle scope. It may call JavaScript.
  void (*on_swept)(actx_reaper* reaper);

  actx_thread* thread;
  actx_gc_listener gc;
  uv_check_t check;
  bool started;
  bool sweep_due;
  bool full_sweep_due;
  struct actx_watched** chunks;
  size_t chunk_count;
  size_t chunk_capacity;
  size_t count;
  size_t survived_once;   // Entries before this one have outlived a sweep,
  size_t survived_twice;  // and those before this one can die only in a full collection.
};

// `reaper` lies zeroed in a part's state. It costs nothing until the first object is watched.
void actx_reaper_init(actx_reaper* reaper, actx_thread* thread,
                      void (*on_dead)(actx_reaper*, double), void (*on_swept)(actx_reaper*));
// `object` must be an object. Returns false when memory runs out.
bool actx_reaper_watch(actx_reaper* reaper, napi_value object, double tag);
// Sweeps now if there has been a collection since the last sweep.
void actx_reaper_sweep(actx_reaper* reaper);
// Call from the part's stop().
void actx_reaper_stop(actx_reaper* reaper);

#endif
