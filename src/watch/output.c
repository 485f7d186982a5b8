#include "watch/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

// Stopping a watcher waits for its writes, so a reader that has stalled must not hold them for
// ever.
enum { PATIENCE_MS = 500 };

int actx_output_open(actx_output* output, int descriptor) {
  struct stat status;
  if (fstat(descriptor, &status) != 0) return uv_translate_sys_error(errno);
  if ((fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY) return UV_EBADF;
  int duplicate = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (duplicate < 0) return uv_translate_sys_error(errno);
  *output = (actx_output){.descriptor = duplicate, .is_file = S_ISREG(status.st_mode)};
  return 0;
}

// A pipe that polls as writable takes PIPE_BUF bytes without blocking, and keeps them together.
static size_t next_piece(const actx_output* output, const char* bytes, size_t length) {
  if (output->is_file || length <= PIPE_BUF) return length;
  size_t piece = PIPE_BUF;
  while (piece > 0 && bytes[piece - 1] != '\n') piece--;
  return piece == 0 ? PIPE_BUF : piece;
}

static size_t write_until(actx_output* output, const char* bytes, size_t length,
                          uint64_t deadline) {
  size_t written = 0;
  for (uint64_t now = uv_hrtime(); written < length && now < deadline; now = uv_hrtime()) {
    struct pollfd writable = {.fd = output->descriptor, .events = POLLOUT};
    if (poll(&writable, 1, (int)((deadline - now) / 1000000) + 1) <= 0) continue;
    const char* rest = bytes + written;
    ssize_t count = write(output->descriptor, rest, next_piece(output, rest, length - written));
    if (count < 0 && errno != EAGAIN && errno != EINTR) break;
    if (count <= 0) continue;
    written += (size_t)count;
    output->mid_line = bytes[written - 1] != '\n';
  }
  return written;
}

size_t actx_output_write(actx_output* output, const actx_text* lines) {
  uint64_t deadline = uv_hrtime() + (uint64_t)PATIENCE_MS * 1000000;
  if (output->mid_line) write_until(output, "\n", 1, deadline);
  size_t written =
      output->mid_line ? 0 : write_until(output, lines->bytes, lines->length, deadline);
  size_t lost = 0;
  for (size_t i = written; i < lines->length; i++) lost += lines->bytes[i] == '\n';
  return lost;
}

void actx_output_close(actx_output* output) {
  close(output->descriptor);
}
