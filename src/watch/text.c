#include "watch/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/json.h"

// Returns where `size` more bytes may be written, or NULL.
static char* reserve(actx_text* text, size_t size) {
  char* bytes = NULL;
  if (!text->failed && size < ACTX_TEXT_MAX - text->length) {
    bytes = actx_array_reserve(text->bytes, &text->capacity, text->length + size + 1, 1);
  }
  text->failed = bytes == NULL;
  if (text->failed) return NULL;
  text->bytes = bytes;
  return bytes + text->length;
}

static void add_bytes(actx_text* text, const char* bytes, size_t length) {
  char* end = length == 0 ? NULL : reserve(text, length);
  if (end == NULL) return;
  memcpy(end, bytes, length);
  text->length += length;
}

void actx_text_add(actx_text* text, const char* literal) {
  add_bytes(text, literal, strlen(literal));
}

void actx_text_add_text(actx_text* text, const actx_text* other) {
  text->failed |= other->failed;
  add_bytes(text, other->bytes, other->length);
}

void actx_text_add_quoted(actx_text* text, const char* bytes, size_t length) {
  char* end = reserve(text, ACTX_JSON_QUOTED_MAX(length));
  if (end != NULL) text->length += actx_json_quote(end, bytes, length);
}

void actx_text_add_integer(actx_text* text, uint64_t value) {
  char digits[24];
  add_bytes(text, digits, (size_t)snprintf(digits, sizeof(digits), "%" PRIu64, value));
}

// Not "%f", whose decimal mark follows the locale.
void actx_text_add_milliseconds(actx_text* text, uint64_t nanoseconds) {
  char fraction[8];
  unsigned microseconds = (unsigned)(nanoseconds / 1000 % 1000);
  actx_text_add_integer(text, nanoseconds / 1000000);
  add_bytes(text, fraction, (size_t)snprintf(fraction, sizeof(fraction), ".%03u", microseconds));
}

bool actx_text_end_line(actx_text* text, size_t start) {
  actx_text_add(text, "\n");
  if (!text->failed) return true;
  text->failed = false;
  text->length = start;
  return false;
}

bool actx_text_equals(const actx_text* a, const actx_text* b) {
  return a->length == b->length && (a->length == 0 || memcmp(a->bytes, b->bytes, a->length) == 0);
}

actx_text actx_text_take(actx_text* text) {
  actx_text taken = *text;
  *text = (actx_text){0};
  return taken;
}

void actx_text_clear(actx_text* text) {
  free(actx_text_take(text).bytes);
}
