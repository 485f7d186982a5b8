// Writes lines to a descriptor without ever waiting long for its reader. One thread at a time.

#ifndef ACTX_WATCH_OUTPUT_H
#define ACTX_WATCH_OUTPUT_H

#include <sys/types.h>

#include "watch/buffer.h"

typedef struct {
  int descriptor;
  mode_t mode;
  bool stalled;   // The last write was given up, so the next does not wait.
  bool mid_line;  // The last write was given up part of the way through a line.
} actx_output;

// Keeps a duplicate, so that a descriptor which its owner closes and reuses is never written to.
// Returns 0 or a libuv error.
int actx_output_open(actx_output* output, int descriptor);
// Returns the number of lines that could not be written whole.
size_t actx_output_write(actx_output* output, const actx_buffer* lines);
void actx_output_close(actx_output* output);

#endif
