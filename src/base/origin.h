// Tells whose code a stack frame is in.

#ifndef ACTX_BASE_ORIGIN_H
#define ACTX_BASE_ORIGIN_H

#include "base/thread.h"

typedef enum { ACTX_FROM_PROGRAM, ACTX_FROM_NODE, ACTX_FROM_ACTX } actx_origin;

napi_status actx_origin_init(actx_thread* thread, napi_value exports);

// Runs no JavaScript, so an interrupt may use it.
actx_origin actx_origin_of(const actx_thread* thread, const actx_stack_frame* frame);

#endif
