// Binds watchdogs for JavaScript, and tells each of them what the loop and the engine are doing.

#ifndef ACTX_WATCH_WATCH_H
#define ACTX_WATCH_WATCH_H

#include "base/thread.h"

napi_status actx_watch_init(actx_thread* thread, napi_value exports);

#endif
