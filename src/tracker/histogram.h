// Durations in nanoseconds, kept in buckets so that a percentile is within about 3% of the truth.

#ifndef ACTX_TRACKER_HISTOGRAM_H
#define ACTX_TRACKER_HISTOGRAM_H

#include <stdint.h>

// Sixteen buckets for each power of two, up to about 400 days.
enum { ACTX_HISTOGRAM_STEP_BITS = 4, ACTX_HISTOGRAM_BUCKETS = 52 << ACTX_HISTOGRAM_STEP_BITS };

// Zeroed, it is empty.
typedef struct {
  uint64_t count;
  double total;  // A million waiting resources would overflow an integer within hours.
  uint64_t max;
  uint64_t buckets[ACTX_HISTOGRAM_BUCKETS];
} actx_histogram;

void actx_histogram_add(actx_histogram* histogram, uint64_t value);
// The value that `fraction` of all values do not exceed, or 0 if there are none.
uint64_t actx_histogram_quantile(const actx_histogram* histogram, double fraction);

#endif
