#include <stdlib.h>
#include <string.h>

#include "channel/hub.h"

_Atomic uint32_t actx_hub_published_count;

// A topic's key is its first member.
static actx_topic* topic_after(const actx_hub* hub, const actx_topic* topic) {
  return (actx_topic*)actx_names_next(&hub->topics, (const actx_name*)topic);
}

static actx_topic* retain_topic(actx_hub* hub, actx_text name) {
  size_t size = name.length * sizeof(uint16_t);
  actx_topic* topic = (actx_topic*)actx_names_find(&hub->topics, (const char*)name.units, size);
  if (topic == NULL) {
    topic = calloc(1, sizeof(*topic) + size);
    if (topic == NULL) return NULL;
    topic->name = actx_text_copy(topic->name_units, name);
    topic->key = (actx_name){.text = (const char*)topic->name_units, .length = size};
    if (!actx_names_add(&hub->topics, &topic->key)) {
      free(topic);
      return NULL;
    }
  }
  topic->references++;
  return topic;
}

static void release_topic(actx_hub* hub, actx_topic* topic) {
  if (--topic->references > 0) return;
  actx_names_remove(&hub->topics, &topic->key);
  free(topic);
  if (hub->topics.count == 0) actx_names_clear(&hub->topics, NULL);
}

static const actx_holder* holder_for(const actx_topic* topic, const actx_member* member) {
  const actx_holder* holder = topic->holders;
  while (holder != NULL && holder->member != member) holder = holder->next;
  return holder;
}

static bool wants(const actx_hub* hub, const actx_member* member, const actx_topic* topic) {
  for (const actx_holder* holder = topic->holders; holder != NULL; holder = holder->next) {
    // Sequentially consistent, like the published count: a member that missed that count going up
    // had already stored this one.
    if (holder->member == member && atomic_load(holder->subscribers) > 0) return true;
  }
  for (const actx_observer* each = hub->observers; each != NULL; each = each->next) {
    if (each->member == member && actx_text_matches(each->pattern, topic->name)) return true;
  }
  return false;
}

// The oldest member that wants the topic, on the thread of `peer` or, if that is NULL, anywhere.
static const actx_member* first_to_want(const actx_hub* hub, const actx_topic* topic,
                                        const actx_member* peer) {
  for (const actx_member* member = hub->members; member != NULL; member = member->next) {
    bool is_candidate = peer == NULL || actx_members_share_thread(member, peer);
    if (is_candidate && wants(hub, member, topic)) return member;
  }
  return NULL;
}

static void review(const actx_hub* hub, actx_topic* topic) {
  if (topic->publishers == 0) return;
  // Relaxed, as it is only a hint: publishing looks again under the lock.
  bool wanted = first_to_want(hub, topic, NULL) != NULL;
  atomic_store_explicit(&topic->wanted, wanted, memory_order_relaxed);
}

void actx_hub_review_published(actx_hub* hub) {
  for (actx_topic* topic = hub->published; topic != NULL; topic = topic->next_published) {
    review(hub, topic);
  }
}

bool actx_hub_hold(actx_holder* holder, actx_text name) {
  actx_topic* topic = retain_topic(actx_hub_lock(), name);
  if (topic != NULL) {
    holder->topic = topic;
    holder->next = topic->holders;
    topic->holders = holder;
  }
  actx_hub_unlock();
  return topic != NULL;
}

void actx_hub_let_go(actx_holder* holder) {
  actx_hub* hub = actx_hub_lock();
  actx_holder** link = &holder->topic->holders;
  while (*link != holder) link = &(*link)->next;
  *link = holder->next;
  review(hub, holder->topic);
  release_topic(hub, holder->topic);
  actx_hub_unlock();
}

void actx_hub_review(const actx_holder* holder) {
  review(actx_hub_lock(), holder->topic);
  actx_hub_unlock();
}

static actx_topic_row row_for(actx_topic* topic, const actx_member* member) {
  actx_topic_row row = {.topic = topic, .dropped = topic->dropped};
  for (const actx_holder* holder = topic->holders; holder != NULL; holder = holder->next) {
    // Relaxed, as nothing else is read on the strength of a count.
    uint32_t count = atomic_load_explicit(holder->subscribers, memory_order_relaxed);
    if (holder->member == member) {
      row.subscribers_here += count;
    } else if (!actx_members_share_thread(holder->member, member)) {
      row.subscribers_elsewhere += count;
    }
  }
  return row;
}

static int compare_rows(const void* a, const void* b) {
  const actx_topic_row* left = a;
  const actx_topic_row* right = b;
  return actx_text_compare(left->topic->name, right->topic->name);
}

bool actx_hub_list(const actx_member* member, const actx_text* pattern, actx_topic_list* list) {
  actx_hub* hub = actx_hub_lock();
  *list = (actx_topic_list){.rows = malloc((hub->topics.count + 1) * sizeof(actx_topic_row))};
  actx_topic* topic = NULL;
  while (list->rows != NULL && (topic = topic_after(hub, topic)) != NULL) {
    if (pattern != NULL) {
      bool is_near = topic->publishers > 0 || holder_for(topic, member) != NULL;
      if (!is_near || !actx_text_matches(*pattern, topic->name)) continue;
    }
    topic->references++;
    list->rows[list->count++] = row_for(topic, member);
  }
  actx_hub_unlock();
  if (list->rows == NULL) return false;
  qsort(list->rows, list->count, sizeof(actx_topic_row), compare_rows);
  return true;
}

void actx_topic_list_free(actx_topic_list* list) {
  actx_hub* hub = actx_hub_lock();
  for (size_t i = 0; i < list->count; i++) release_topic(hub, list->rows[i].topic);
  actx_hub_unlock();
  free(list->rows);
}

actx_topic* actx_hub_open(actx_text name) {
  actx_hub* hub = actx_hub_lock();
  actx_topic* topic = retain_topic(hub, name);
  if (topic != NULL && topic->publishers++ == 0) {
    topic->next_published = hub->published;
    hub->published = topic;
    atomic_fetch_add(&actx_hub_published_count, 1);
    review(hub, topic);
  }
  actx_hub_unlock();
  return topic;
}

static actx_message copy_message(const actx_topic* topic, const char* body, size_t size) {
  // One too big for any inbox is not worth copying.
  void* copy = size > ACTX_INBOX_BYTES_MAX ? NULL : malloc(size + 1);
  if (copy != NULL) memcpy(copy, body, size);
  return (actx_message){.name = topic->name, .body = copy, .size = size};
}

bool actx_hub_publish(actx_topic* topic, const char* body, size_t size) {
  actx_hub* hub = actx_hub_lock();
  uint64_t dropped = 0;
  for (actx_member* member = hub->members; member != NULL; member = member->next) {
    // A thread's members share their subscribers, so one copy reaches them all.
    if (first_to_want(hub, topic, member) != member) continue;
    dropped += !actx_queue_push(&member->inbox, copy_message(topic, body, size));
  }
  topic->dropped += dropped;
  actx_hub_unlock();
  return dropped == 0;
}

void actx_hub_close(actx_topic* topic) {
  actx_hub* hub = actx_hub_lock();
  if (--topic->publishers == 0) {
    actx_topic** link = &hub->published;
    while (*link != topic) link = &(*link)->next_published;
    *link = topic->next_published;
    atomic_fetch_sub(&actx_hub_published_count, 1);
  }
  release_topic(hub, topic);
  actx_hub_unlock();
}
