#include "watch/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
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
  *output = (actx_output){.descriptor = duplicate, .mode = status.st_mode};
  return 0;
}

// Writes a line in one call where that cannot block, so that other writers' lines stay out of it.
static ssize_t write_some(const actx_output* output, const char* bytes, size_t length) {
  const char* newline = memchr(bytes, '\n', length);
  if (newline != NULL) length = (size_t)(newline - bytes) + 1;
  if (S_ISSOCK(output->mode)) return send(output->descriptor, bytes, length, MSG_DONTWAIT);
  // A pipe that polls as writable has room for this much.
  if (!S_ISREG(output->mode) && length > PIPE_BUF) length = PIPE_BUF;
  return write(output->descriptor, bytes, length);
}

// Returns how many bytes were written before the deadline or an error.
static size_t write_until(actx_output* output, const char* bytes, size_t length,
                          uint64_t deadline) {
  size_t written = 0;
  while (written < length) {
    uint64_t now = uv_hrtime();
    int wait = now < deadline ? (int)((deadline - now) / 1000000) + 1 : 0;
    struct pollfd writable = {.fd = output->descriptor, .events = POLLOUT};
    errno = EAGAIN;
    ssize_t count =
        poll(&writable, 1, wait) > 0 ? write_some(output, bytes + written, length - written) : -1;
    if (count > 0) {
      written += (size_t)count;
      output->mid_line = bytes[written - 1] != '\n';
    } else if (wait == 0 || (errno != EAGAIN && errno != EINTR)) {
      break;
    }
  }
  return written;
}

size_t actx_output_write(actx_output* output, const actx_buffer* lines) {
  uint64_t deadline = output->stalled ? 0 : uv_hrtime() + (uint64_t)PATIENCE_MS * 1000000;
  if (output->mid_line) write_until(output, "\n", 1, deadline);
  size_t written =
      output->mid_line ? 0 : write_until(output, lines->bytes, lines->length, deadline);
  output->stalled = written < lines->length;
  size_t lost = 0;
  for (size_t i = written; i < lines->length; i++) lost += lines->bytes[i] == '\n';
  return lost;
}

void actx_output_close(actx_output* output) {
  close(output->descriptor);
}
