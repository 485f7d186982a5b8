// Creation stacks. Resources made at the same place share one copy.

#ifndef ACTX_TRACKER_STACKS_H
#define ACTX_TRACKER_STACKS_H

#include "base/names.h"

enum { ACTX_STACK_BYTES_MAX = 8 << 10, ACTX_STACKS_BYTES_MAX = 64 << 20 };

typedef struct {
  const char* function;
  const char* file;
  int line;
  int column;
} actx_call_site;

// A stack being put together. Set `length` to 0 to begin.
typedef struct {
  size_t length;
  char bytes[ACTX_STACK_BYTES_MAX];
} actx_stack_draft;

// Zeroed, it is empty. It holds at most ACTX_STACKS_BYTES_MAX.
typedef struct {
  actx_names table;
  size_t bytes;
  uint64_t last_serial;
  uint64_t dropped;
} actx_stacks;

typedef struct {
  actx_name frames;
  actx_stacks* owner;
  uint64_t serial;
  size_t holds;
} actx_stack;

// Returns false, and adds nothing, when the frame does not fit.
bool actx_stack_draft_add(actx_stack_draft* draft, const actx_call_site* site);
// Returns the stack with one hold on it, or NULL if there is no room, which is counted.
actx_stack* actx_stacks_add(actx_stacks* stacks, const actx_stack_draft* draft);
// Every hold must have been released.
void actx_stacks_clear(actx_stacks* stacks);

// Reads the frame at `*offset`, which starts at 0, and moves on. Returns false after the last.
bool actx_stack_read(const actx_stack* stack, size_t* offset, actx_call_site* site);
// Both take NULL too.
actx_stack* actx_stack_hold(actx_stack* stack);
void actx_stack_release(actx_stack* stack);

#endif
