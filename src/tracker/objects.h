// Ties a tracker's resources to their JavaScript objects, without keeping any alive.

#ifndef ACTX_TRACKER_OBJECTS_H
#define ACTX_TRACKER_OBJECTS_H

#include "tracker/tracker.h"

// Watches the resources of the last batch that are still alive. `objects` has one for each init.
napi_status actx_objects_watch(actx_tracker* tracker, napi_value objects);
void actx_objects_unwatch(actx_resource* resource);

// A call into JavaScript costs more than all else that is done for a resource, so they go in
// batches.
enum { ACTX_BATCH_MAX = 256 };
typedef struct {
  actx_resource* resources[ACTX_BATCH_MAX];  // Valid until JavaScript runs.
  size_t count;
} actx_resource_batch;

// An array of the batch's objects, with undefined for those that are gone.
napi_value actx_objects_of(actx_tracker* tracker, const actx_resource_batch* batch);

// Gives `visit` the living resources, oldest first, in a handle scope. It may run JavaScript.
typedef napi_status (*actx_batch_visitor)(actx_call*, actx_tracker*, const actx_resource_batch*);
napi_status actx_objects_each(actx_call* call, actx_tracker* tracker, actx_batch_visitor visit);

// sweep(serial, findEnded): ends each resource that has been collected, or whose id is in the array
// that `findEnded(objects, buffer)` returns. The buffer has two doubles for each: its id and type.
napi_status actx_objects_sweep(actx_call* call, actx_tracker* tracker);
bool actx_objects_need_sweep(const actx_tracker* tracker);

#endif
