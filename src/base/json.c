#include "base/json.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { REPLACEMENT = 0xfffd };

// Reads one character and returns its size in bytes. A stray byte reads as REPLACEMENT.
static size_t decode(const unsigned char* bytes, size_t length, uint32_t* character) {
  static const uint32_t smallest_of_size[] = {0, 0, 0x80, 0x800, 0x10000};
  unsigned char lead = bytes[0];
  *character = lead < 0x80 ? lead : REPLACEMENT;
  if (lead < 0xc0 || lead >= 0xf8) return 1;
  size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (size > length) return 1;

  uint32_t value = lead & (0x7fU >> size);
  for (size_t i = 1; i < size; i++) {
    if ((bytes[i] & 0xc0) != 0x80) return 1;
    value = value << 6 | (bytes[i] & 0x3fU);
  }
  bool surrogate = value >= 0xd800 && value <= 0xdfff;
  if (value < smallest_of_size[size] || value > 0x10ffff || surrogate) return 1;
  *character = value;
  return size;
}

static bool needs_escape(uint32_t c) {
  return c < 0x20 || (c >= 0x7f && c <= 0x9f) || (c >= 0x2028 && c <= 0x202e) ||
         (c >= 0x2066 && c <= 0x2069) || c == REPLACEMENT;
}

size_t actx_json_quote(char* out, const char* text, size_t length) {
  char* end = out;
  *end++ = '"';
  for (size_t i = 0, size; i < length; i += size) {
    uint32_t character;
    size = decode((const unsigned char*)text + i, length - i, &character);
    if (needs_escape(character)) {
      *end++ = '\\';
      *end++ = 'u';
      for (int shift = 12; shift >= 0; shift -= 4) {
        *end++ = "0123456789abcdef"[character >> shift & 0xf];
      }
    } else {
      if (character == '"' || character == '\\') *end++ = '\\';
      memcpy(end, text + i, size);
      end += size;
    }
  }
  *end++ = '"';
  return (size_t)(end - out);
}
