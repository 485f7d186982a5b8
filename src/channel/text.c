#include "channel/text.h"

#include <string.h>

enum { REPLACEMENT = 0xFFFD };

int actx_text_compare(actx_text a, actx_text b) {
  for (size_t i = 0; i < a.length && i < b.length; i++) {
    if (a.units[i] != b.units[i]) return a.units[i] - b.units[i];
  }
  return (a.length > b.length) - (a.length < b.length);
}

actx_text actx_text_copy(uint16_t* units, actx_text text) {
  memcpy(units, text.units, text.length * sizeof(*units));
  return (actx_text){units, text.length};
}

// Reads one code point and moves `*at` past it.
static uint32_t decode(const unsigned char** at, const unsigned char* end) {
  static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
  uint32_t lead = *(*at)++;
  if (lead < 0x80) return lead;
  if (lead < 0xC2 || lead > 0xF4) return REPLACEMENT;
  int following = 1 + (lead >= 0xE0) + (lead >= 0xF0);
  uint32_t point = lead & (0x3FU >> following);
  for (int i = 0; i < following; i++) {
    if (*at == end || (**at & 0xC0) != 0x80) return REPLACEMENT;
    point = point << 6 | (*(*at)++ & 0x3FU);
  }
  bool is_surrogate = point >= 0xD800 && point <= 0xDFFF;
  return point < smallest[following] || point > 0x10FFFF || is_surrogate ? REPLACEMENT : point;
}

actx_text actx_text_from_utf8(uint16_t* units, const char* bytes, size_t length) {
  size_t count = 0;
  const unsigned char* at = (const unsigned char*)bytes;
  for (const unsigned char* end = at + length; at < end;) {
    uint32_t point = decode(&at, end);
    if (point > 0xFFFF) {
      units[count++] = (uint16_t)(0xD800 + ((point - 0x10000) >> 10));
      point = 0xDC00 + (point & 0x3FF);
    }
    units[count++] = (uint16_t)point;
  }
  return (actx_text){units, count};
}

bool actx_text_matches(actx_text pattern, actx_text name) {
  // Only the latest star is ever given more: whatever an earlier one could take, so can it.
  size_t after_star = 0;
  size_t star_end = 0;
  size_t p = 0;
  for (size_t n = 0; n < name.length;) {
    if (p < pattern.length && pattern.units[p] == '*') {
      after_star = ++p;
      star_end = n;
    } else if (p < pattern.length && pattern.units[p] == name.units[n]) {
      p++;
      n++;
    } else if (after_star > 0) {
      p = after_star;
      n = ++star_end;
    } else {
      return false;
    }
  }
  while (p < pattern.length && pattern.units[p] == '*') p++;
  return p == pattern.length;
}
