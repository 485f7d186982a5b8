// A bounded queue of messages from any number of threads to one. A sender never waits for room:
// what does not fit is dropped and counted.

#ifndef ACTX_CHANNEL_QUEUE_H
#define ACTX_CHANNEL_QUEUE_H

#include <uv.h>

#include "channel/text.h"

typedef struct actx_message {
  struct actx_message* next;
  uint32_t sender;
  void* body;
  size_t size;
  actx_text name;
  uint16_t name_units[];
} actx_message;

// Copies `name` and takes over `body`, which came from malloc(). When memory runs out it frees
// `body` and returns NULL.
actx_message* actx_message_new(actx_text name, uint32_t sender, void* body, size_t size);
// Frees a message and all that follow it.
void actx_messages_free(actx_message* message);

// Gets the receiver's attention. It is called from any thread, with a lock held.
typedef struct actx_bell {
  void (*ring)(struct actx_bell* bell);
} actx_bell;

typedef struct {
  size_t length;
  size_t bytes;
} actx_queue_size;

typedef struct {
  actx_queue_size size;
  uint64_t dropped;
  uint64_t uncloneable;
} actx_queue_status;

typedef struct {
  uv_mutex_t lock;  // Guards everything below.
  actx_bell* bell;  // NULL once closed.
  actx_queue_size limit;
  actx_queue_status status;
  actx_message* first;
  actx_message* last;
} actx_queue;

bool actx_queue_init(actx_queue* queue, actx_queue_size limit, actx_bell* bell);
// Discards what is queued and all that is pushed later. The bell never rings after this returns.
void actx_queue_close(actx_queue* queue);
// No other thread may be using the queue.
void actx_queue_destroy(actx_queue* queue);

// Takes over `message`, and returns whether it was queued. NULL counts as one that was dropped.
bool actx_queue_push(actx_queue* queue, actx_message* message);
void actx_queue_count_uncloneable(actx_queue* queue);

actx_queue_status actx_queue_read_status(actx_queue* queue);
// Removes up to `count` of the oldest messages, and returns them as a list.
actx_message* actx_queue_take(actx_queue* queue, size_t count);

#endif
