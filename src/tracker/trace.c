#include "tracker/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

enum {
  BLOCK_SLICES = 1024,
  BLOCKS_MAX = ACTX_TRACE_QUEUE_MAX / BLOCK_SLICES,
  STAGED_MAX = 256,
  TEXT_SIZE = 256 << 10,
  ENDING_MAX = 128,
  WRITE_EVERY_NS = 100 * 1000 * 1000,
};

typedef struct block {
  struct block* next;
  size_t count;
  actx_slice slices[BLOCK_SLICES];
} block;

struct actx_trace {
  // The adding thread's own, so that it takes the lock once for many slices.
  uint64_t opened;
  size_t staged_count;
  actx_slice staged[STAGED_MAX];

  uv_thread_t thread;
  uv_mutex_t lock;
  uv_cond_t wake;
  // Guarded by `lock`.
  block* first;
  block* last;
  size_t block_count;
  bool closing;

  // Nothing else is published through these two, so any ordering would do.
  atomic_int error;
  atomic_uint_least64_t dropped;

  // The writer's own.
  int file;
  off_t offset;  // Where the ending begins, which the next write overwrites.
  uint64_t pid;
  uint64_t slice_count;
  size_t length;
  char text[TEXT_SIZE + ACTX_SLICE_TEXT_MAX + ENDING_MAX];
};

// Writes the text so far at the offset, followed by the ending. Returns the size of both in
// `*size`.
static int write_with_ending(actx_trace* trace, size_t* size) {
  int ending =
      snprintf(trace->text + trace->length, ENDING_MAX,
               "\n],\"otherData\":{\"droppedSlices\":%" PRIu64 "}}\n", actx_trace_dropped(trace));
  *size = trace->length + (size_t)ending;
  for (size_t done = 0; done < *size;) {
    ssize_t written =
        pwrite(trace->file, trace->text + done, *size - done, trace->offset + (off_t)done);
    if (written < 0 && errno != EINTR) return uv_translate_sys_error(errno);
    if (written > 0) done += (size_t)written;
  }
  return 0;
}

static void write_text(actx_trace* trace) {
  size_t size;
  int error = write_with_ending(trace, &size);
  if (error == 0) trace->offset += (off_t)trace->length;
  trace->length = 0;
  if (error == 0) return;
  // The last ending fitted, so there is room to put it back. The first error is the one to report.
  if (trace->offset > 0 && write_with_ending(trace, &size) == 0) {
    (void)!ftruncate(trace->file, trace->offset + (off_t)size);
  }
  atomic_store(&trace->error, error);
}

static void write_block(actx_trace* trace, block* taken) {
  for (actx_slice* slice = taken->slices; slice < taken->slices + taken->count; slice++) {
    if (actx_trace_error(trace) == 0) {
      char* end =
          actx_slice_format(trace->text + trace->length, slice, trace->pid, ++trace->slice_count);
      trace->length = (size_t)(end - trace->text);
      if (trace->length >= TEXT_SIZE) write_text(trace);
    }
    free(slice->track_name);
  }
  free(taken);
}

// Returns NULL when the trace is closing and nothing is left.
static block* take_block(actx_trace* trace) {
  uv_mutex_lock(&trace->lock);
  bool due = false;
  while (!trace->closing && trace->block_count < (due ? 1 : 2)) {
    due = uv_cond_timedwait(&trace->wake, &trace->lock, WRITE_EVERY_NS) == UV_ETIMEDOUT;
  }
  block* taken = trace->first;
  if (taken != NULL) {
    trace->first = taken->next;
    if (--trace->block_count == 0) trace->last = NULL;
  }
  uv_mutex_unlock(&trace->lock);
  return taken;
}

static void run_writer(void* data) {
  actx_trace* trace = data;
  for (block* taken; (taken = take_block(trace)) != NULL;) {
    write_block(trace, taken);
    if (actx_trace_error(trace) == 0) write_text(trace);
  }
}

// Call with the lock held.
static bool add_block(actx_trace* trace) {
  block* fresh = trace->block_count < BLOCKS_MAX ? malloc(sizeof(*fresh)) : NULL;
  if (fresh == NULL) return false;
  fresh->next = NULL;
  fresh->count = 0;
  *(trace->last != NULL ? &trace->last->next : &trace->first) = fresh;
  trace->last = fresh;
  if (++trace->block_count == 2) uv_cond_signal(&trace->wake);
  return true;
}

void actx_trace_flush(actx_trace* trace) {
  if (trace->staged_count == 0) return;
  uv_mutex_lock(&trace->lock);
  for (size_t i = 0; i < trace->staged_count; i++) {
    if ((trace->last != NULL && trace->last->count < BLOCK_SLICES) || add_block(trace)) {
      trace->last->slices[trace->last->count++] = trace->staged[i];
    } else {
      free(trace->staged[i].track_name);
      atomic_fetch_add(&trace->dropped, 1);
    }
  }
  uv_mutex_unlock(&trace->lock);
  trace->staged_count = 0;
}

// Viewers read times as doubles, in which the clock's own large values would lose nanoseconds.
static uint64_t since_opening(const actx_trace* trace, uint64_t time) {
  return time > trace->opened ? time - trace->opened : 0;
}

void actx_trace_add(actx_trace* trace, const actx_slice* slice) {
  actx_slice* copy = &trace->staged[trace->staged_count++];
  *copy = *slice;
  copy->start = since_opening(trace, slice->start);
  copy->origin_time = since_opening(trace, slice->origin_time);
  if (trace->staged_count == STAGED_MAX) actx_trace_flush(trace);
}

int actx_trace_error(const actx_trace* trace) {
  return atomic_load(&trace->error);
}

uint64_t actx_trace_dropped(const actx_trace* trace) {
  return atomic_load(&trace->dropped);
}

static int write_beginning(actx_trace* trace) {
  static const char format[] = "{\"traceEvents\":[\n{\"pid\":%" PRIu64
                               ",\"tid\":%d,\"ts\":0,\"ph\":\"M\",\"cat\":\"\","
                               "\"name\":\"thread_name\",\"args\":{\"name\":\"(no request)\"}}";
  trace->length =
      (size_t)snprintf(trace->text, TEXT_SIZE, format, trace->pid, ACTX_TRACK_UNLABELLED);
  write_text(trace);
  return actx_trace_error(trace);
}

static int start_writer(actx_trace* trace) {
  int error = uv_mutex_init(&trace->lock);
  if (error != 0) return error;
  error = uv_cond_init(&trace->wake);
  if (error == 0) {
    error = uv_thread_create(&trace->thread, run_writer, trace);
    if (error == 0) return 0;
    uv_cond_destroy(&trace->wake);
  }
  uv_mutex_destroy(&trace->lock);
  return error;
}

int actx_trace_open(const char* path, actx_trace** result) {
  actx_trace* trace = calloc(1, sizeof(*trace));
  if (trace == NULL) return UV_ENOMEM;
  trace->opened = uv_hrtime();
  trace->pid = (uint64_t)uv_os_getpid();
  // Without O_NONBLOCK, opening a named pipe would wait for a reader.
  trace->file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NONBLOCK, 0666);
  int error = trace->file < 0 ? uv_translate_sys_error(errno) : write_beginning(trace);
  if (error == 0) error = start_writer(trace);
  if (error == 0) {
    *result = trace;
    return 0;
  }
  if (trace->file >= 0) close(trace->file);
  free(trace);
  return error;
}

int actx_trace_close(actx_trace* trace, uint64_t* dropped) {
  actx_trace_flush(trace);
  uv_mutex_lock(&trace->lock);
  trace->closing = true;
  uv_cond_signal(&trace->wake);
  uv_mutex_unlock(&trace->lock);
  uv_thread_join(&trace->thread);
  uv_cond_destroy(&trace->wake);
  uv_mutex_destroy(&trace->lock);

  int error = actx_trace_error(trace);
  if (close(trace->file) != 0 && error == 0) error = uv_translate_sys_error(errno);
  *dropped = actx_trace_dropped(trace);
  free(trace);
  return error;
}
