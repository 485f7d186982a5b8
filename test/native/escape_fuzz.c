// String escaping, against the C library's UTF-8 decoder: the result is one JSON string that is
// safe on a terminal, and that reads back as the input wherever the input was text.

#include <locale.h>
#include <stdbool.h>
#include <string.h>
#include <wchar.h>

#include "base/json.h"
#include "check.h"

// Returns 0 for what is not UTF-8.
static size_t decode(const char* bytes, size_t length, wchar_t* character) {
  size_t size = mbrtowc(character, bytes, length, &(mbstate_t){0});
  if (size > length || *character > 0x10ffff) return 0;
  return size == 0 ? 1 : size;
}

static bool is_safe(wchar_t c) {
  bool turns_or_breaks_line = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
  return c >= 0x20 && (c < 0x7f || c > 0x9f) && !turns_or_breaks_line;
}

static wchar_t read_character(const char** at, const char* end) {
  wchar_t character = 0;
  size_t size = decode(*at, (size_t)(end - *at), &character);
  CHECK(size > 0 && is_safe(character) && character != '"');
  *at += size;
  if (character != '\\') return character;
  CHECK(*at < end);
  char escape = *(*at)++;
  if (escape == '"' || escape == '\\') return (unsigned char)escape;
  CHECK(escape == 'u' && end - *at >= 4);
  char digits[5] = {0};
  memcpy(digits, *at, 4);
  CHECK(strspn(digits, "0123456789abcdef") == 4);
  *at += 4;
  return (wchar_t)strtol(digits, NULL, 16);
}

int LLVMFuzzerInitialize(int* argc, char*** argv) {
  (void)argc;
  (void)argv;
  CHECK(setlocale(LC_CTYPE, "C.UTF-8") != NULL);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const char* text = (const char*)data;
  char* quoted = malloc(ACTX_JSON_QUOTED_MAX(size));
  CHECK(quoted != NULL);
  size_t length = actx_json_quote(quoted, text, size);
  CHECK(length >= 2 && quoted[0] == '"' && quoted[length - 1] == '"');
  const char* at = quoted + 1;
  const char* end = quoted + length - 1;
  for (size_t i = 0; i < size;) {
    wchar_t expected = 0;
    size_t taken = decode(text + i, size - i, &expected);
    CHECK(at < end && read_character(&at, end) == (taken == 0 ? 0xfffd : expected));
    i += taken == 0 ? 1 : taken;
  }
  CHECK(at == end);
  free(quoted);
  return 0;
}
