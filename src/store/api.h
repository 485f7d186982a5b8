// The functions behind include/actx.h.

#ifndef ACTX_STORE_API_H
#define ACTX_STORE_API_H

#include "base/thread.h"
#include "include/actx.h"

napi_status actx_api_init(actx_thread* thread, napi_value exports, const actx_channels* channels);

#endif
