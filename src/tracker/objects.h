// Ties a tracker's resources to their JavaScript objects, without keeping any alive.

#ifndef ACTX_TRACKER_OBJECTS_H
#define ACTX_TRACKER_OBJECTS_H

#include "tracker/tracker.h"

// Watches the resources of the last batch that are still alive. `objects` has one for each init.
napi_status actx_objects_watch(actx_tracker* tracker, napi_value objects);
void actx_objects_unwatch(actx_resource* resource);
// Returns NULL if the object is gone.
napi_value actx_objects_get(actx_tracker* tracker, actx_resource* resource);

// Calls `visit` for each living resource, oldest first, in a handle scope. It may run JavaScript.
typedef napi_status (*actx_resource_visitor)(actx_call*, actx_tracker*, actx_resource*);
napi_status actx_objects_each(actx_call* call, actx_tracker* tracker, actx_resource_visitor visit);

// sweep(serial, hasEnded): ends each resource that has been collected, or for which
// `hasEnded(object, id, type)` says so.
napi_status actx_objects_sweep(actx_call* call, actx_tracker* tracker);
bool actx_objects_need_sweep(const actx_tracker* tracker);

#endif
