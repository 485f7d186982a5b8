// Streams slices to a file from a thread of its own. The file is whole JSON after every write.
//
// Call these on one thread. None but actx_trace_open() and actx_trace_close() waits for the disk.

#ifndef ACTX_TRACKER_TRACE_H
#define ACTX_TRACKER_TRACE_H

#include "tracker/slice.h"

// Slices that come while this many are waiting for the disk are dropped.
enum { ACTX_TRACE_QUEUE_MAX = 1 << 19 };

typedef struct actx_trace actx_trace;

// Functions that return an int return 0 or a libuv error code.
int actx_trace_open(const char* path, actx_trace** result);
// Takes over `slice->track_name`, which is from malloc(). `slice->name` must outlast the trace.
void actx_trace_add(actx_trace* trace, const actx_slice* slice);
// Hands what was added to the writer.
void actx_trace_flush(actx_trace* trace);
// Nothing is written after the first error.
int actx_trace_error(const actx_trace* trace);
uint64_t actx_trace_dropped(const actx_trace* trace);
// Writes what is left and frees the trace. Sets `*dropped` to the final count.
int actx_trace_close(actx_trace* trace, uint64_t* dropped);

#endif
