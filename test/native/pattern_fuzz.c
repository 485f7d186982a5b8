// Patterns, against a matcher that tries every split. The first byte says where the name begins.

#include "channel/text.h"
#include "check.h"

enum { LENGTH_MAX = 256 };

static bool matches_by_table(actx_text pattern, actx_text name) {
  // Whether the pattern so far matches the name's first n units.
  bool reaches[LENGTH_MAX + 1] = {true};
  for (size_t p = 0; p < pattern.length; p++) {
    if (pattern.units[p] == '*') {
      for (size_t n = 1; n <= name.length; n++) reaches[n] |= reaches[n - 1];
      continue;
    }
    for (size_t n = name.length; n > 0; n--) {
      reaches[n] = reaches[n - 1] && name.units[n - 1] == pattern.units[p];
    }
    reaches[0] = false;
  }
  return reaches[name.length];
}

// Allocates exactly what the header asks for, so that one unit too many is caught.
static actx_text decode(const uint8_t* bytes, size_t length) {
  uint16_t* units = malloc(length == 0 ? 1 : length * sizeof(*units));
  CHECK(units != NULL);
  return actx_text_from_utf8(units, (const char*)bytes, length);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0 || size > LENGTH_MAX) return 0;
  size_t split = data[0] % size;
  actx_text pattern = decode(data + 1, split);
  actx_text name = decode(data + 1 + split, size - 1 - split);
  CHECK(actx_text_matches(pattern, name) == matches_by_table(pattern, name));
  CHECK(actx_text_matches(name, name));
  free((void*)pattern.units);
  free((void*)name.units);
  return 0;
}
