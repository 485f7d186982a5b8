#include "tracker/histogram.h"

enum { STEP_BITS = ACTX_HISTOGRAM_STEP_BITS, STEPS = 1 << STEP_BITS };

static unsigned bucket_of(uint64_t value) {
  unsigned shift = 63U - (unsigned)__builtin_clzll(value | STEPS) - STEP_BITS;
  unsigned bucket = shift * STEPS + (unsigned)(value >> shift);
  return bucket < ACTX_HISTOGRAM_BUCKETS ? bucket : ACTX_HISTOGRAM_BUCKETS - 1;
}

static uint64_t middle_of(unsigned bucket) {
  unsigned shift = bucket < STEPS ? 0 : bucket / STEPS - 1;
  return ((uint64_t)(bucket - shift * STEPS) << shift) + ((uint64_t)1 << shift) / 2;
}

void actx_histogram_add(actx_histogram* histogram, uint64_t value) {
  histogram->count++;
  histogram->total += (double)value;
  if (value > histogram->max) histogram->max = value;
  histogram->buckets[bucket_of(value)]++;
}

uint64_t actx_histogram_quantile(const actx_histogram* histogram, double fraction) {
  double wanted = fraction * (double)histogram->count;
  uint64_t seen = 0;
  for (unsigned bucket = 0; bucket < bucket_of(histogram->max); bucket++) {
    seen += histogram->buckets[bucket];
    if ((double)seen >= wanted) return middle_of(bucket);
  }
  uint64_t middle = middle_of(bucket_of(histogram->max));
  return middle < histogram->max && histogram->count > 1 ? middle : histogram->max;
}
