#ifndef ACTX_TRACKER_HANDLES_H
#define ACTX_TRACKER_HANDLES_H

#include "base/js.h"

// handles() -> { kind, key, holdsLoop, closing, listening, detail }[]: the loop's handles, oldest
// first. `kind` is libuv's name for the type, and `key` the descriptor or process id, or else -1.
napi_status actx_handles_list(actx_call* call);

#endif
