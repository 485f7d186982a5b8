// Watches promises for the `destroy` hook, and queues the ids of those that have been collected.

#ifndef ACTX_TRACKER_DESTROY_H
#define ACTX_TRACKER_DESTROY_H

#include "base/thread.h"

napi_status actx_destroy_init(actx_thread* thread, napi_value exports);

#endif
