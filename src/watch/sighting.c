#include "watch/sighting.h"

#include <string.h>

#include "base/origin.h"
#include "store/records.h"

enum { FRAMES_MAX = 64 };

typedef struct {
  actx_sighting* sighting;
  const actx_thread* thread;
} stack_walk;

static void add_frame(const actx_stack_frame* frame, void* data) {
  const stack_walk* walk = data;
  actx_sighting* sighting = walk->sighting;
  actx_origin origin = actx_origin_of(walk->thread, frame);
  actx_buffer* stack = &sighting->stack;
  if (origin == ACTX_FROM_NODE) {
    sighting->in_tick_queue |= strcmp(frame->function, "processTicksAndRejections") == 0;
  } else if (origin == ACTX_FROM_PROGRAM && sighting->place.length == 0) {
    actx_buffer_add(&sighting->place, frame->file);
    actx_buffer_add(&sighting->place, frame->function);
    sighting->line = frame->line;
  }

  actx_buffer_add(stack, stack->length == 0 ? "{\"function\":" : ",{\"function\":");
  actx_buffer_add_quoted(stack, frame->function, strlen(frame->function));
  actx_buffer_add(stack, ",\"file\":");
  actx_buffer_add_quoted(stack, frame->file, strlen(frame->file));
  actx_buffer_add(stack, ",\"line\":");
  actx_buffer_add_integer(stack, frame->line < 0 ? 0 : (uint64_t)frame->line);
  actx_buffer_add(stack, ",\"column\":");
  actx_buffer_add_integer(stack, frame->column < 0 ? 0 : (uint64_t)frame->column);
  actx_buffer_add(stack, "}");
}

void actx_sighting_send(actx_thread* thread, actx_watchdog* watchdog) {
  actx_sighting sighting = {0};
  if (actx_watchdog_wants_stack(watchdog)) {
    actx_engine_walk_stack(thread->engine, FRAMES_MAX, add_frame, &(stack_walk){&sighting, thread});
  }
  const actx_record* record = actx_record_get(thread, actx_record_current(thread));
  if (record != NULL) {
    sighting.label = record->label;
    sighting.label_length = record->length;
  }
  actx_watchdog_answer(watchdog, &sighting);
  actx_buffer_clear(&sighting.stack);
  actx_buffer_clear(&sighting.place);
}
