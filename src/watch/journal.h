// What a watchdog has found and not yet handed on, as lines of JSON. It does no locking.

#ifndef ACTX_WATCH_JOURNAL_H
#define ACTX_WATCH_JOURNAL_H

#include "watch/meter.h"

// Zeroed, with the first two filled in, it is empty.
typedef struct {
  bool has_output;
  uint32_t thread_id;
  actx_buffer blocks;  // For the loop's thread.
  actx_buffer lines;   // For the output.
  uint64_t blocks_ended;
  uint64_t dropped;
} actx_journal;

void actx_journal_blocked(actx_journal* journal, const actx_meter* meter, uint64_t now);
void actx_journal_unblocked(actx_journal* journal, const actx_meter* meter, uint64_t now);
// Does nothing if the loop time is as it was last written.
void actx_journal_loop_time(actx_journal* journal, actx_meter* meter);
void actx_journal_clear(actx_journal* journal);

#endif
