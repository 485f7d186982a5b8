// A growing piece of JSON text. Once an append fails the rest are ignored, so check only at the
// end.

#ifndef ACTX_WATCH_TEXT_H
#define ACTX_WATCH_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Holds the longest line there can be: the loop time of a full tally whose labels are all escapes.
enum { ACTX_TEXT_MAX = 2 * 1024 * 1024 };

// Zeroed, it is empty. It is not terminated.
typedef struct {
  char* bytes;
  size_t length;
  size_t capacity;
  bool failed;  // Memory ran out, or the text would have passed ACTX_TEXT_MAX.
} actx_text;

void actx_text_add(actx_text* text, const char* literal);
void actx_text_add_text(actx_text* text, const actx_text* other);
void actx_text_add_quoted(actx_text* text, const char* bytes, size_t length);
void actx_text_add_integer(actx_text* text, uint64_t value);
void actx_text_add_milliseconds(actx_text* text, uint64_t nanoseconds);

// Ends the line that began at `start`. If it is incomplete, takes it back and returns false.
bool actx_text_end_line(actx_text* text, size_t start);
bool actx_text_equals(const actx_text* a, const actx_text* b);
// Returns the text, and leaves an empty one in its place.
actx_text actx_text_take(actx_text* text);
void actx_text_clear(actx_text* text);

#endif
