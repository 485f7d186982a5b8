// Sees what a JavaScript thread is running. It runs no JavaScript, so an interrupt may use it.

#ifndef ACTX_WATCH_SIGHTING_H
#define ACTX_WATCH_SIGHTING_H

#include "base/thread.h"
#include "watch/watchdog.h"

// Answers the watchdog's open question.
void actx_sighting_send(actx_thread* thread, actx_watchdog* watchdog);

#endif
