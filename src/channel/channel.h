#ifndef ACTX_CHANNEL_CHANNEL_H
#define ACTX_CHANNEL_CHANNEL_H

#include "base/thread.h"
#include "include/actx.h"

extern const actx_channels actx_channel_publishing;

napi_status actx_channel_init(actx_thread* thread, napi_value exports);

#endif
