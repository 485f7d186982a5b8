#include "watch/journal.h"

#include <uv.h>

static void add_block(actx_buffer* out, const actx_meter* meter, uint64_t now) {
  uv_timeval64_t wall = {0};
  (void)uv_gettimeofday(&wall);  // Fails only for a null pointer.
  uint64_t wall_ns = (uint64_t)wall.tv_sec * 1000000000 + (uint64_t)wall.tv_usec * 1000;
  actx_buffer_add(out, "\"start\":");
  actx_buffer_add_milliseconds(out, wall_ns - (now - meter->stretch_start));
  actx_buffer_add(out, ",");
  actx_meter_describe_block(meter, now, out);
}

static size_t begin_line(actx_journal* journal, const char* event) {
  actx_buffer* out = &journal->lines;
  size_t start = out->length;
  actx_buffer_add(out, "{\"event\":\"");
  actx_buffer_add(out, event);
  actx_buffer_add(out, "\",\"pid\":");
  actx_buffer_add_integer(out, (uint64_t)uv_os_getpid());
  actx_buffer_add(out, ",\"thread\":");
  actx_buffer_add_integer(out, journal->thread_id);
  return start;
}

static void end_line(actx_journal* journal, actx_buffer* out, size_t start) {
  actx_buffer_add(out, "}");
  if (!actx_buffer_end_line(out, start)) journal->dropped++;
}

static void add_block_line(actx_journal* journal, const char* event, const actx_meter* meter,
                           uint64_t now) {
  if (!journal->has_output) return;
  size_t start = begin_line(journal, event);
  actx_buffer_add(&journal->lines, ",\"id\":");
  actx_buffer_add_integer(&journal->lines, journal->blocks_ended + 1);
  actx_buffer_add(&journal->lines, ",");
  add_block(&journal->lines, meter, now);
  end_line(journal, &journal->lines, start);
}

void actx_journal_blocked(actx_journal* journal, const actx_meter* meter, uint64_t now) {
  add_block_line(journal, "blocked", meter, now);
}

void actx_journal_unblocked(actx_journal* journal, const actx_meter* meter, uint64_t now) {
  size_t start = journal->blocks.length;
  actx_buffer_add(&journal->blocks, "{");
  add_block(&journal->blocks, meter, now);
  end_line(journal, &journal->blocks, start);
  add_block_line(journal, "unblocked", meter, now);
  journal->blocks_ended++;
}

void actx_journal_loop_time(actx_journal* journal, actx_meter* meter) {
  if (!journal->has_output || !meter->loop_time_changed) return;
  meter->loop_time_changed = false;
  size_t start = begin_line(journal, "loopTime");
  actx_buffer_add(&journal->lines, ",\"loopTime\":");
  actx_meter_describe_loop_time(meter, &journal->lines);
  end_line(journal, &journal->lines, start);
}

void actx_journal_clear(actx_journal* journal) {
  actx_buffer_clear(&journal->blocks);
  actx_buffer_clear(&journal->lines);
}
