#ifndef ACTX_TRACKER_CAPTURE_H
#define ACTX_TRACKER_CAPTURE_H

#include "tracker/tracker.h"

// captureStack(serial, id, mayBorrow): gives the resource the current stack, less the frames of the
// hook and of actx on top of it. With `mayBorrow`, a stack that has only Node's frames gives way to
// that of the resource's cause.
napi_status actx_capture_stack(actx_call* call, actx_tracker* tracker);

#endif
