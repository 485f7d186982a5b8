// A growing piece of JSON text. Once an append fails the rest are ignored, so check only at the
// end.

#ifndef ACTX_WATCH_BUFFER_H
#define ACTX_WATCH_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Holds the longest line there can be: the loop time of a full tally whose labels are all escapes.
enum { ACTX_BUFFER_MAX = 2 * 1024 * 1024 };

// Zeroed, it is empty. It is not terminated.
typedef struct {
  char* bytes;
  size_t length;
  size_t capacity;
  bool failed;  // Memory ran out, or the text would have passed ACTX_BUFFER_MAX.
} actx_buffer;

void actx_buffer_add(actx_buffer* text, const char* literal);
void actx_buffer_append(actx_buffer* text, const actx_buffer* other);
void actx_buffer_add_quoted(actx_buffer* text, const char* bytes, size_t length);
void actx_buffer_add_integer(actx_buffer* text, uint64_t value);
void actx_buffer_add_milliseconds(actx_buffer* text, uint64_t nanoseconds);

// Ends the line that began at `start`. If it is incomplete, takes it back and returns false.
bool actx_buffer_end_line(actx_buffer* text, size_t start);
bool actx_buffer_equals(const actx_buffer* a, const actx_buffer* b);
// Returns the text, and leaves an empty one in its place.
actx_buffer actx_buffer_take(actx_buffer* text);
void actx_buffer_clear(actx_buffer* text);

#endif
