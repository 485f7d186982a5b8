// Context records: what C knows of a labelled request.
//
// While something watches, entering a labelled storage makes a record and puts an object with its
// id in the frame. The record lasts until that object is collected; then its id may be reused. Id 0
// means no request. JavaScript thread only, interrupts included.

#ifndef ACTX_STORE_RECORDS_H
#define ACTX_STORE_RECORDS_H

#include <stdint.h>

#include "base/thread.h"

// Longer labels are cut to this many bytes of UTF-8.
enum { ACTX_LABEL_MAX = 255 };

typedef struct {
  uint64_t serial;  // Tells apart requests with the same label, and is never reused.
  uint32_t length;
  char label[];  // Terminated, but may hold zero bytes too.
} actx_record;

napi_status actx_records_init(actx_thread* thread, napi_value exports);

// Returns NULL for an id that names no record.
const actx_record* actx_record_get(actx_thread* thread, uint32_t id);

// The record of the code that is running. Runs no JavaScript and opens its own handle scope, so an
// interrupt may call it.
uint32_t actx_record_current(actx_thread* thread);

#endif
