#include "channel/queue.h"

#include <stdlib.h>

actx_message* actx_message_new(actx_text name, uint32_t sender, void* body, size_t size) {
  actx_message* message = malloc(sizeof(*message) + name.length * sizeof(uint16_t));
  if (message == NULL) {
    free(body);
    return NULL;
  }
  *message = (actx_message){.sender = sender, .body = body, .size = size};
  message->name = actx_text_copy(message->name_units, name);
  return message;
}

void actx_messages_free(actx_message* message) {
  for (actx_message* next; message != NULL; message = next) {
    next = message->next;
    free(message->body);
    free(message);
  }
}

static size_t weight_of(const actx_message* message) {
  return sizeof(*message) + message->name.length * sizeof(uint16_t) + message->size;
}

bool actx_queue_init(actx_queue* queue, actx_queue_size limit, actx_bell* bell) {
  *queue = (actx_queue){.bell = bell, .limit = limit};
  return uv_mutex_init(&queue->lock) == 0;
}

void actx_queue_close(actx_queue* queue) {
  uv_mutex_lock(&queue->lock);
  actx_message* discarded = queue->first;
  queue->bell = NULL;
  queue->first = queue->last = NULL;
  queue->status.size = (actx_queue_size){0};
  uv_mutex_unlock(&queue->lock);
  actx_messages_free(discarded);
}

void actx_queue_destroy(actx_queue* queue) {
  actx_messages_free(queue->first);
  uv_mutex_destroy(&queue->lock);
}

static void ring_and_unlock(actx_queue* queue) {
  if (queue->bell != NULL) queue->bell->ring(queue->bell);
  uv_mutex_unlock(&queue->lock);
}

bool actx_queue_push(actx_queue* queue, actx_message* message) {
  uv_mutex_lock(&queue->lock);
  actx_queue_size* size = &queue->status.size;
  bool fits = message != NULL && queue->bell != NULL && size->length < queue->limit.length &&
              weight_of(message) <= queue->limit.bytes - size->bytes;
  if (fits) {
    *(queue->first == NULL ? &queue->first : &queue->last->next) = message;
    queue->last = message;
    size->length++;
    size->bytes += weight_of(message);
  } else {
    queue->status.dropped++;
  }
  ring_and_unlock(queue);
  if (!fits) actx_messages_free(message);
  return fits;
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

actx_message* actx_queue_take(actx_queue* queue, size_t count) {
  uv_mutex_lock(&queue->lock);
  actx_message* taken = queue->first;
  actx_message** end = &taken;
  for (; count > 0 && *end != NULL; count--, end = &(*end)->next) {
    queue->status.size.length--;
    queue->status.size.bytes -= weight_of(*end);
  }
  queue->first = *end;
  *end = NULL;
  uv_mutex_unlock(&queue->lock);
  return taken;
}
