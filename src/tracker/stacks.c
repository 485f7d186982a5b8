// A frame is stored as its line and column, then its function and file, each terminated.

#include "tracker/stacks.h"

#include <stdlib.h>
#include <string.h>

bool actx_stack_draft_add(actx_stack_draft* draft, const actx_call_site* site) {
  int position[] = {site->line, site->column};
  size_t function_size = strlen(site->function) + 1;
  size_t file_size = strlen(site->file) + 1;
  size_t size = sizeof(position) + function_size + file_size;
  if (size > sizeof(draft->bytes) - draft->length) return false;
  char* frame = draft->bytes + draft->length;
  memcpy(frame, position, sizeof(position));
  memcpy(frame + sizeof(position), site->function, function_size);
  memcpy(frame + sizeof(position) + function_size, site->file, file_size);
  draft->length += size;
  return true;
}

bool actx_stack_read(const actx_stack* stack, size_t* offset, actx_call_site* site) {
  if (*offset >= stack->frames.length) return false;
  int position[2];
  memcpy(position, stack->frames.text + *offset, sizeof(position));
  const char* function = stack->frames.text + *offset + sizeof(position);
  const char* file = function + strlen(function) + 1;
  *site = (actx_call_site){function, file, position[0], position[1]};
  *offset = (size_t)(file - stack->frames.text) + strlen(file) + 1;
  return true;
}

actx_stack* actx_stacks_add(actx_stacks* stacks, const actx_stack_draft* draft) {
  actx_stack* stack = (actx_stack*)actx_names_find(&stacks->table, draft->bytes, draft->length);
  if (stack != NULL) return actx_stack_hold(stack);

  size_t size = sizeof(*stack) + draft->length;
  if (stacks->bytes + size <= ACTX_STACKS_BYTES_MAX) stack = malloc(size);
  if (stack != NULL) {
    actx_name frames = {.text = memcpy(stack + 1, draft->bytes, draft->length),
                        .length = draft->length};
    *stack = (actx_stack){frames, stacks, ++stacks->last_serial, 1};
    if (actx_names_add(&stacks->table, &stack->frames)) {
      stacks->bytes += size;
      return stack;
    }
  }
  free(stack);
  stacks->dropped++;
  return NULL;
}

void actx_stacks_clear(actx_stacks* stacks) {
  actx_names_clear(&stacks->table, NULL);
}

actx_stack* actx_stack_hold(actx_stack* stack) {
  if (stack != NULL) stack->holds++;
  return stack;
}

void actx_stack_release(actx_stack* stack) {
  if (stack == NULL || --stack->holds > 0) return;
  actx_names_remove(&stack->owner->table, &stack->frames);
  stack->owner->bytes -= sizeof(*stack) + stack->frames.length;
  free(stack);
}
