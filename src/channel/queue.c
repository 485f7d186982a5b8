#include "channel/queue.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum {
  BATCH_ROOM = 8192,
  BATCH_BYTES_MAX = 256 << 10,  // Counts the bodies that lie elsewhere too.
  PACKED_BODY_MAX = 1024,       // A larger one stays where it is.
};

// Each message in `space` is followed by its name, and by its body if that is small.
struct actx_batch {
  actx_batch* next;
  actx_queue_size size;
  size_t used;
  size_t room;
  alignas(actx_message) char space[];
};

static bool is_packed(const actx_message* message) {
  return message->size <= PACKED_BODY_MAX;
}

static size_t header_size(const actx_message* message) {
  return sizeof(*message) + message->name.length * sizeof(uint16_t);
}

static size_t room_for(const actx_message* message) {
  size_t size = header_size(message) + (is_packed(message) ? message->size : 0);
  return (size + alignof(actx_message) - 1) & ~(alignof(actx_message) - 1);
}

const actx_message* actx_batch_next(const actx_batch* batch, const actx_message* message) {
  const char* next = message == NULL ? batch->space : (const char*)message + room_for(message);
  return next < batch->space + batch->used ? (const actx_message*)next : NULL;
}

size_t actx_batch_length(const actx_batch* batch) {
  return batch->size.length;
}

// Frees any that follow it too.
void actx_batch_free(actx_batch* batch) {
  for (actx_batch* next; batch != NULL; batch = next) {
    next = batch->next;
    for (const actx_message* each = NULL; (each = actx_batch_next(batch, each)) != NULL;) {
      if (!is_packed(each)) free(each->body);
    }
    free(batch);
  }
}

bool actx_queue_init(actx_queue* queue, actx_queue_size limit, actx_bell* bell) {
  *queue = (actx_queue){.bell = bell, .limit = limit};
  return uv_mutex_init(&queue->lock) == 0;
}

void actx_queue_close(actx_queue* queue) {
  uv_mutex_lock(&queue->lock);
  actx_batch* discarded = queue->first;
  queue->bell = NULL;
  queue->first = queue->last = NULL;
  queue->status.size = (actx_queue_size){0};
  uv_mutex_unlock(&queue->lock);
  actx_batch_free(discarded);
}

void actx_queue_destroy(actx_queue* queue) {
  actx_batch_free(queue->first);
  uv_mutex_destroy(&queue->lock);
}

static void ring_and_unlock(actx_queue* queue) {
  if (queue->bell != NULL) queue->bell->ring(queue->bell);
  uv_mutex_unlock(&queue->lock);
}

// Returns NULL when memory runs out.
static actx_batch* batch_with_room(actx_queue* queue, size_t needed) {
  actx_batch* last = queue->first == NULL ? NULL : queue->last;
  if (last != NULL && needed <= last->room - last->used && last->size.bytes < BATCH_BYTES_MAX) {
    return last;
  }
  size_t room = needed > BATCH_ROOM ? needed : BATCH_ROOM;
  actx_batch* batch = malloc(sizeof(*batch) + room);
  if (batch == NULL) return NULL;
  *batch = (actx_batch){.room = room};
  *(last == NULL ? &queue->first : &last->next) = batch;
  queue->last = batch;
  return batch;
}

static bool append(actx_queue* queue, const actx_message* message) {
  actx_queue_size* size = &queue->status.size;
  size_t bytes = header_size(message) + message->size;
  if (size->length >= queue->limit.length || bytes > queue->limit.bytes - size->bytes) return false;
  actx_batch* batch = batch_with_room(queue, room_for(message));
  if (batch == NULL) return false;

  actx_message* copy = (actx_message*)(batch->space + batch->used);
  *copy = *message;
  copy->name = actx_text_copy((uint16_t*)(copy + 1), message->name);
  if (is_packed(message)) {
    copy->body = memcpy((char*)copy + header_size(message), message->body, message->size);
  }
  batch->used += room_for(message);
  batch->size.length++;
  batch->size.bytes += bytes;
  size->length++;
  size->bytes += bytes;
  return true;
}

bool actx_queue_push(actx_queue* queue, actx_message message) {
  uv_mutex_lock(&queue->lock);
  bool queued = message.body != NULL && queue->bell != NULL && append(queue, &message);
  queue->status.dropped += !queued;
  ring_and_unlock(queue);
  if (!queued || is_packed(&message)) free(message.body);
  return queued;
}

void actx_queue_count_uncloneable(actx_queue* queue) {
  uv_mutex_lock(&queue->lock);
  queue->status.uncloneable++;
  ring_and_unlock(queue);
}

actx_queue_status actx_queue_read_status(actx_queue* queue) {
  uv_mutex_lock(&queue->lock);
  actx_queue_status status = queue->status;
  uv_mutex_unlock(&queue->lock);
  return status;
}

actx_batch* actx_queue_take(actx_queue* queue) {
  uv_mutex_lock(&queue->lock);
  actx_batch* batch = queue->first;
  if (batch != NULL) {
    queue->first = batch->next;
    batch->next = NULL;
    queue->status.size.length -= batch->size.length;
    queue->status.size.bytes -= batch->size.bytes;
  }
  uv_mutex_unlock(&queue->lock);
  return batch;
}
