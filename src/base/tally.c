#include "base/tally.h"

#include <stdlib.h>
#include <string.h>

static const char OTHER[] = "(other)";

static actx_tally_row* add_row(actx_tally* tally, const char* label, size_t length) {
  actx_tally_row* row = calloc(1, sizeof(*row) + length + 1);
  if (row == NULL) return NULL;
  row->label.text = memcpy(row + 1, label, length);
  row->label.length = length;
  if (actx_names_add(&tally->rows, &row->label)) return row;
  free(row);
  return NULL;
}

actx_tally_row* actx_tally_row_for(actx_tally* tally, const char* label, size_t length) {
  actx_tally_row* row = (actx_tally_row*)actx_names_find(&tally->rows, label, length);
  // A request that calls itself "(other)" must not get a second row of that name.
  bool is_other = length == sizeof(OTHER) - 1 && memcmp(label, OTHER, length) == 0;
  if (row == NULL && !is_other && tally->rows.count < ACTX_TALLY_LABELS_MAX) {
    row = add_row(tally, label, length);
  }
  if (row != NULL) return row;
  tally->other.label = (actx_name){.text = OTHER, .length = sizeof(OTHER) - 1};
  tally->folded++;
  return &tally->other;
}

actx_tally_row* actx_tally_next(actx_tally* tally, const actx_tally_row* row) {
  if (row == &tally->other) return NULL;
  actx_name* next = actx_names_next(&tally->rows, (const actx_name*)row);
  if (next != NULL) return (actx_tally_row*)next;
  return tally->folded > 0 ? &tally->other : NULL;
}

static void free_row(actx_name* label) {
  free(label);
}

void actx_tally_clear(actx_tally* tally) {
  actx_names_clear(&tally->rows, free_row);
  *tally = (actx_tally){0};
}
