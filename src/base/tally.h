// Totals per label. Labels past the cap share one row, named "(other)". It does no locking.

#ifndef ACTX_BASE_TALLY_H
#define ACTX_BASE_TALLY_H

#include "base/names.h"

enum { ACTX_TALLY_LABELS_MAX = 1000, ACTX_TALLY_COLUMNS = 6 };

typedef struct {
  actx_name label;
  uint64_t totals[ACTX_TALLY_COLUMNS];  // The owner decides what each column means.
} actx_tally_row;

// Zeroed, it is empty.
typedef struct {
  actx_names rows;
  actx_tally_row other;
  uint64_t folded;  // How many look-ups were answered with `other`.
} actx_tally;

// Finds or adds the label's row, which lasts until actx_tally_clear(). Never returns NULL.
actx_tally_row* actx_tally_row_for(actx_tally* tally, const char* label, size_t length);
// The row after `row`, or the first if that is NULL. "(other)" comes last, if it was used.
actx_tally_row* actx_tally_next(actx_tally* tally, const actx_tally_row* row);
void actx_tally_clear(actx_tally* tally);

#endif
