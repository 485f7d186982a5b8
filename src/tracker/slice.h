// What a trace is made of, and how it is written in Chrome's Trace Event format.

#ifndef ACTX_TRACKER_SLICE_H
#define ACTX_TRACKER_SLICE_H

#include <stddef.h>
#include <stdint.h>

#include "base/json.h"

// A request's track is its serial number plus ACTX_TRACK_UNLABELLED.
enum { ACTX_TRACK_NONE, ACTX_TRACK_UNLABELLED };
// `origin_track` for a resource that was made outside any slice.
#define ACTX_TRACK_OUTSIDE UINT64_MAX

enum { ACTX_SLICE_NAME_MAX = ACTX_JSON_QUOTED_MAX(255) };

// One callback. Times are in nanoseconds.
typedef struct {
  const char* name;  // A JSON string of at most ACTX_SLICE_NAME_MAX bytes, quotes included.
  char* track_name;  // Likewise, for the first slice on a track, and otherwise NULL.
  uint64_t id;
  uint64_t track;
  uint64_t start;
  uint64_t duration;
  uint64_t origin_track;  // Where its arrow comes from, or ACTX_TRACK_NONE.
  uint64_t origin_time;
} actx_slice;

enum { ACTX_SLICE_TEXT_MAX = 2 * ACTX_SLICE_NAME_MAX + 1024 };

// Writes the slice's events, each after a comma, and returns the end of the text. `arrow` is a
// number that no other slice has.
char* actx_slice_format(char* out, const actx_slice* slice, uint64_t pid, uint64_t arrow);

#endif
