// A bounded queue of messages from any number of threads to one. A sender never waits for room:
// what does not fit is dropped and counted.

#ifndef ACTX_CHANNEL_QUEUE_H
#define ACTX_CHANNEL_QUEUE_H

#include <uv.h>

#include "channel/text.h"

typedef struct {
  actx_text name;
  uint32_t sender;
  void* body;
  size_t size;
} actx_message;

// Messages lie packed in batches, since freeing on one thread what another allocated is slow.
typedef struct actx_batch actx_batch;

// The message after `message`, or the first if that is NULL. Each lasts as long as the batch.
const actx_message* actx_batch_next(const actx_batch* batch, const actx_message* message);
size_t actx_batch_length(const actx_batch* batch);
void actx_batch_free(actx_batch* batch);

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
  actx_batch* first;
  actx_batch* last;
} actx_queue;

bool actx_queue_init(actx_queue* queue, actx_queue_size limit, actx_bell* bell);
// Discards what is queued and all that is pushed later. The bell never rings after this returns.
void actx_queue_close(actx_queue* queue);
// No other thread may be using the queue.
void actx_queue_destroy(actx_queue* queue);

// Copies the name and takes over the body, which came from malloc(). Returns whether the message
// was queued. One with a NULL body counts as dropped.
bool actx_queue_push(actx_queue* queue, actx_message message);
void actx_queue_count_uncloneable(actx_queue* queue);

actx_queue_status actx_queue_read_status(actx_queue* queue);
// Removes one or more of the oldest messages. Returns NULL if there are none.
actx_batch* actx_queue_take(actx_queue* queue);

#endif
