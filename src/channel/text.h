// Names and patterns, as UTF-16 so that every JavaScript string stays distinct.

#ifndef ACTX_CHANNEL_TEXT_H
#define ACTX_CHANNEL_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Does not own its units, which must not be NULL.
typedef struct {
  const uint16_t* units;
  size_t length;
} actx_text;

// Orders by code unit, as JavaScript does.
int actx_text_compare(actx_text a, actx_text b);
// `units` needs room for all of `text`.
actx_text actx_text_copy(uint16_t* units, actx_text text);
// `units` needs room for `length` of them. What is not UTF-8 becomes U+FFFD.
actx_text actx_text_from_utf8(uint16_t* units, const char* bytes, size_t length);

// In a pattern, `*` stands for any run of units, even none. Takes no memory, and at worst time in
// proportion to the product of the lengths.
bool actx_text_matches(actx_text pattern, actx_text name);

#endif
