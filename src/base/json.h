#ifndef ACTX_BASE_JSON_H
#define ACTX_BASE_JSON_H

#include <stddef.h>

// The most bytes that quoting `length` bytes can take.
#define ACTX_JSON_QUOTED_MAX(length) ((size_t)(length)*6 + 2)

// Writes any bytes as a JSON string, quotes included and not terminated, and returns its length.
// The result is also safe on a terminal: control characters and the marks that break lines or turn
// the text's direction are escaped, and bytes that are not UTF-8 become U+FFFD.
size_t actx_json_quote(char* out, const char* text, size_t length);

#endif
