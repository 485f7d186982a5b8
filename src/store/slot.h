// Binds the engine's slot for JavaScript, with the callbacks that carrying it needs.

#ifndef ACTX_STORE_SLOT_H
#define ACTX_STORE_SLOT_H

#include "base/thread.h"

napi_status actx_slot_init(actx_thread* thread, napi_value exports);

#endif
