// The labelled requests that a tracker has seen, and the totals for each label.

#ifndef ACTX_TRACKER_REQUESTS_H
#define ACTX_TRACKER_REQUESTS_H

#include "base/tally.h"

// The columns of a label's row. Times are in nanoseconds, except that waiting is in microseconds,
// since many resources wait at once.
enum {
  ACTX_TOTAL_REQUESTS,
  ACTX_TOTAL_CREATED,
  ACTX_TOTAL_ALIVE,
  ACTX_TOTAL_CALLBACKS,
  ACTX_TOTAL_WAIT,
  ACTX_TOTAL_RUN,
};

typedef struct {
  uint64_t serial;
  uint64_t* totals;
  uint32_t holds;
  uint32_t length;
  bool has_track;  // Whether the trace has been told its name.
  char label[];
} actx_request;

// Zeroed, it is empty.
typedef struct {
  actx_tally tally;
  // A request stays here until its record's id is reused, so that it is counted once.
  actx_request** by_record;
  size_t capacity;
} actx_requests;

// Finds or adds the request that a context record stands for. Returns NULL when memory runs out.
actx_request* actx_requests_get(actx_requests* requests, uint32_t record, uint64_t serial,
                                const char* label, uint32_t length);
// Every hold must have been released.
void actx_requests_clear(actx_requests* requests);

// Both take NULL too.
actx_request* actx_request_hold(actx_request* request);
void actx_request_release(actx_request* request);

#endif
