#include "watch/buffer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/json.h"

// Returns where `size` more bytes may be written, or NULL.
static char* reserve(actx_buffer* text, size_t size) {
  char* bytes = NULL;
  if (!text->failed && size < ACTX_BUFFER_MAX - text->length) {
    bytes = actx_array_reserve(text->bytes, &text->capacity, text->length + size + 1, 1);
  }
  text->failed = bytes == NULL;
  if (text->failed) return NULL;
  text->bytes = bytes;
  return bytes + text->length;
}

static void add_bytes(actx_buffer* text, const char* bytes, size_t length) {
  char* end = length == 0 ? NULL : reserve(text, length);
  if (end == NULL) return;
  memcpy(end, bytes, length);
  text->length += length;
}

void actx_buffer_add(actx_buffer* text, const char* literal) {
  add_bytes(text, literal, strlen(literal));
}

void actx_buffer_append(actx_buffer* text, const actx_buffer* other) {
  text->failed |= other->failed;
  add_bytes(text, other->bytes, other->length);
}

void actx_buffer_add_quoted(actx_buffer* text, const char* bytes, size_t length) {
  char* end = reserve(text, ACTX_JSON_QUOTED_MAX(length));
  if (end != NULL) text->length += actx_json_quote(end, bytes, length);
}

void actx_buffer_add_integer(actx_buffer* text, uint64_t value) {
  char digits[24];
  add_bytes(text, digits, (size_t)snprintf(digits, sizeof(digits), "%" PRIu64, value));
}

// Not "%f", whose decimal mark follows the locale.
void actx_buffer_add_milliseconds(actx_buffer* text, uint64_t nanoseconds) {
  char fraction[8];
  unsigned microseconds = (unsigned)(nanoseconds / 1000 % 1000);
  actx_buffer_add_integer(text, nanoseconds / 1000000);
  add_bytes(text, fraction, (size_t)snprintf(fraction, sizeof(fraction), ".%03u", microseconds));
}

bool actx_buffer_end_line(actx_buffer* text, size_t start) {
  actx_buffer_add(text, "\n");
  if (!text->failed) return true;
  text->failed = false;
  text->length = start;
  return false;
}

bool actx_buffer_equals(const actx_buffer* a, const actx_buffer* b) {
  return a->length == b->length && (a->length == 0 || memcmp(a->bytes, b->bytes, a->length) == 0);
}

actx_buffer actx_buffer_take(actx_buffer* text) {
  actx_buffer taken = *text;
  *text = (actx_buffer){0};
  return taken;
}

void actx_buffer_clear(actx_buffer* text) {
  free(actx_buffer_take(text).bytes);
}
