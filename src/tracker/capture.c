#include "tracker/capture.h"

#include <string.h>

#include "base/origin.h"

enum { HOOK_FRAMES_MAX = 10, FRAMES_MAX = 20 };

typedef struct {
  const actx_thread* thread;
  int frame_count;
  bool has_program_frame;
  actx_stack_draft draft;
} capture;

static void on_frame(const actx_stack_frame* frame, void* data) {
  capture* taken = data;
  if (taken->frame_count == FRAMES_MAX) return;
  actx_origin origin = actx_origin_of(taken->thread, frame);
  if (taken->frame_count == 0 &&
      (origin == ACTX_FROM_ACTX || strcmp(frame->file, "node:internal/async_hooks") == 0)) {
    return;
  }
  actx_call_site site = {frame->function, frame->file, frame->line, frame->column};
  bool fits = actx_stack_draft_add(&taken->draft, &site);
  taken->frame_count = fits ? taken->frame_count + 1 : FRAMES_MAX;
  if (origin == ACTX_FROM_PROGRAM) taken->has_program_frame = true;
}

napi_status actx_capture_stack(actx_call* call, actx_tracker* tracker) {
  capture taken;
  int64_t id;
  bool may_borrow;
  ACTX_TRY(napi_get_value_int64(call->env, call->args[1], &id));
  ACTX_TRY(napi_get_value_bool(call->env, call->args[2], &may_borrow));
  actx_resource* resource = actx_resources_find(&tracker->ledger.resources, (uint64_t)id);
  if (resource == NULL || resource->stack != NULL) return napi_ok;

  taken.thread = tracker->thread;
  taken.frame_count = 0;
  taken.has_program_frame = false;
  taken.draft.length = 0;
  actx_engine_walk_stack(tracker->thread->engine, HOOK_FRAMES_MAX + FRAMES_MAX, on_frame, &taken);
  if (may_borrow && !taken.has_program_frame && resource->parent != NULL) {
    resource->stack = actx_stack_hold(resource->parent->stack);
  }
  if (resource->stack == NULL) {
    resource->stack = actx_stacks_add(&tracker->ledger.stacks, &taken.draft);
  }
  return napi_ok;
}
