// Storage keys. A key's index places its storage's entry in a frame, and is reused once the storage
// has been collected, so frames grow only with the number of storages alive at once.
//
// Pending work can hold a frame long after its storage was disabled or collected. So each key knows
// the first frames that were made with it, and takes their values away at that point.

#ifndef ACTX_STORE_KEYS_H
#define ACTX_STORE_KEYS_H

#include "base/thread.h"

napi_status actx_keys_init(actx_thread* thread, napi_value exports);

#endif
