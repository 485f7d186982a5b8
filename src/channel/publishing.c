// actx.h's table for publishing from native code.

#include <stdlib.h>

#include "channel/channel.h"
#include "channel/hub.h"

enum { NAME_BYTES_MAX = 65536 };

static actx_publisher* open_publisher(const char* name, size_t length) {
  if (name == NULL || length > NAME_BYTES_MAX) return NULL;
  uint16_t* units = malloc((length + 1) * sizeof(*units));
  if (units == NULL) return NULL;
  actx_topic* topic = actx_hub_open(actx_text_from_utf8(units, name, length));
  free(units);
  return topic;
}

static bool has_subscribers(const actx_publisher* topic) {
  // Relaxed, as it is only a hint: publishing looks again under the lock.
  return topic != NULL && atomic_load_explicit(&topic->wanted, memory_order_relaxed);
}

static bool publish(actx_publisher* topic, const char* json, size_t length) {
  if (topic == NULL || json == NULL) return false;
  return !has_subscribers(topic) || actx_hub_publish(topic, json, length);
}

static void close_publisher(actx_publisher* topic) {
  if (topic != NULL) actx_hub_close(topic);
}

const actx_channels actx_channel_publishing = {open_publisher, has_subscribers, publish,
                                               close_publisher};
