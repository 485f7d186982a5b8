#include "tracker/slice.h"

#include <string.h>

static inline char* put(char* out, const char* text) {
  return mempcpy(out, text, strlen(text));
}

// printf would make the writer slower than the thread it has to keep up with.
static char* put_number(char* out, uint64_t value) {
  size_t length = 1;
  for (uint64_t bound = 10; length < 20 && value >= bound; bound *= 10) length++;
  char* digit = out + length;
  for (; value >= 100; value /= 100) {
    unsigned pair = (unsigned)(value % 100);
    *--digit = (char)('0' + pair % 10);
    *--digit = (char)('0' + pair / 10);
  }
  *--digit = (char)('0' + value % 10);
  if (value >= 10) *--digit = (char)('0' + value / 10);
  return out + length;
}

static char* put_microseconds(char* out, uint64_t nanoseconds) {
  unsigned fraction = (unsigned)(nanoseconds % 1000);
  out = put_number(out, nanoseconds / 1000);
  *out++ = '.';
  *out++ = (char)('0' + fraction / 100);
  *out++ = (char)('0' + fraction / 10 % 10);
  *out++ = (char)('0' + fraction % 10);
  return out;
}

// Opens an event with the fields that every one has.
static char* begin(char* out, uint64_t pid, uint64_t track, uint64_t time) {
  out = put_number(put(out, ",\n{\"pid\":"), pid);
  out = put_number(put(out, ",\"tid\":"), track);
  return put_microseconds(put(out, ",\"ts\":"), time);
}

static char* put_arrow(char* out, const actx_slice* slice, uint64_t pid, uint64_t arrow) {
  uint64_t from = slice->origin_track;
  if (from == ACTX_TRACK_OUTSIDE) {
    // Viewers draw an arrow only from inside a slice.
    from = slice->track;
    out = begin(out, pid, from, slice->origin_time);
    out = put(out, ",\"ph\":\"X\",\"cat\":\"origin\",\"name\":\"(created)\",\"dur\":0.001}");
  }
  out = begin(out, pid, from, slice->origin_time);
  out = put_number(put(out, ",\"ph\":\"s\",\"cat\":\"cause\",\"name\":\"\",\"id\":"), arrow);
  // The slice before this one may end just where it starts.
  out = begin(put(out, "}"), pid, slice->track, slice->start + (slice->duration > 1));
  out = put(out, ",\"ph\":\"f\",\"bp\":\"e\",\"cat\":\"cause\",\"name\":\"\",\"id\":");
  return put(put_number(out, arrow), "}");
}

char* actx_slice_format(char* out, const actx_slice* slice, uint64_t pid, uint64_t arrow) {
  if (slice->track_name != NULL) {
    out = begin(out, pid, slice->track, 0);
    out = put(out, ",\"ph\":\"M\",\"cat\":\"\",\"name\":\"thread_name\",\"args\":{\"name\":");
    out = put(put(out, slice->track_name), "}}");
  }
  out = begin(out, pid, slice->track, slice->start);
  out = put(put(out, ",\"ph\":\"X\",\"cat\":\"callback\",\"name\":"), slice->name);
  out = put_microseconds(put(out, ",\"dur\":"), slice->duration);
  out = put(put_number(put(out, ",\"args\":{\"id\":"), slice->id), "}}");
  return slice->origin_track == ACTX_TRACK_NONE ? out : put_arrow(out, slice, pid, arrow);
}
