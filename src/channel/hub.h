// What the whole process knows about channels. None of it involves JavaScript.
//
// A *member* is a thread that has loaded actx. A *topic* is a name, and lasts while a member holds
// a channel of that name or native code has it open. An *observer* is a member's pattern; one that
// is *remote* also has a queue, into which every other thread forwards what matches.
//
// One lock guards the lists and the table, and every function here takes it. Forwarding takes only
// the lock of its queue, which may be taken under the hub's and never the other way round.

#ifndef ACTX_CHANNEL_HUB_H
#define ACTX_CHANNEL_HUB_H

#include <stdatomic.h>

#include "base/names.h"
#include "channel/queue.h"

enum { ACTX_INBOX_LENGTH_MAX = 1000000, ACTX_INBOX_BYTES_MAX = 256 << 20 };

typedef struct actx_member {
  actx_bell* bell;
  actx_queue inbox;  // From native publishers.
  uv_thread_t thread;
  uint64_t forwards_up_to;  // The serial number of the newest observer that it has acted on.
  struct actx_member* next;
} actx_member;

typedef struct actx_observer {
  actx_member* member;  // NULL once it has stopped.
  uint64_t serial;
  bool remote;
  actx_queue queue;
  size_t references;
  struct actx_observer* next;
  actx_text pattern;
  uint16_t pattern_units[];
} actx_observer;

// One member's channel. Its address must not change while it is held.
typedef struct actx_holder {
  struct actx_publisher* topic;
  actx_member* member;
  const _Atomic uint32_t* subscribers;  // Written by the member's thread, without the lock.
  struct actx_holder* next;
} actx_holder;

// actx.h hands these out as publishers.
typedef struct actx_publisher {
  actx_name key;
  actx_holder* holders;
  size_t references;
  size_t publishers;
  struct actx_publisher* next_published;
  atomic_bool wanted;  // Kept up to date only while it has publishers.
  uint64_t dropped;
  actx_text name;
  uint16_t name_units[];
} actx_topic;

// --- Members and observers (members.c) ---

// Call on the member's own thread. Returns false when the system has no lock to spare.
bool actx_hub_join(actx_member* member, actx_bell* bell);
// Its holders and observers must be gone. Its bell never rings after this returns.
void actx_hub_leave(actx_member* member);

// The observer is remote unless `limit.length` is 0. Returns NULL when memory runs out.
actx_observer* actx_hub_observe(actx_member* member, actx_text pattern, actx_queue_size limit);
// Also gives up the reference that actx_hub_observe() returned.
void actx_hub_stop_observing(actx_observer* observer);
void actx_observer_retain(actx_observer* observer);
void actx_observer_release(actx_observer* observer);
// Whether every other thread is forwarding to it.
bool actx_observer_is_ready(const actx_observer* observer);

// The observers that one member must forward to. Zeroed, it is empty.
typedef struct {
  actx_observer** observers;
  size_t count;
  uint64_t serial;
} actx_targets;

// Returns false when memory runs out, and leaves `targets` as they were.
bool actx_targets_update(actx_targets* targets, const actx_member* member);
// Tells the observers that the member now forwards to all of them.
void actx_targets_confirm(const actx_targets* targets, actx_member* member);
void actx_targets_clear(actx_targets* targets);

// --- Topics (topics.c) ---

// Set the holder's `member` and `subscribers` first. Returns false when memory runs out.
bool actx_hub_hold(actx_holder* holder, actx_text name);
void actx_hub_let_go(actx_holder* holder);
// Call when the holder's count has become 0 or ceased to be, unless no topic is published then.
void actx_hub_review(const actx_holder* holder);
extern _Atomic uint32_t actx_hub_published_count;

typedef struct {
  actx_topic* topic;
  uint64_t subscribers_here;
  uint64_t subscribers_elsewhere;
  uint64_t dropped;
} actx_topic_row;

typedef struct {
  actx_topic_row* rows;
  size_t count;
} actx_topic_list;

// Lists every topic, in order of name. With a pattern, it lists only those that match and that the
// member holds or native code has open. Returns false when memory runs out.
bool actx_hub_list(const actx_member* member, const actx_text* pattern, actx_topic_list* list);
void actx_topic_list_free(actx_topic_list* list);

// Returns NULL when memory runs out.
actx_topic* actx_hub_open(actx_text name);
// Puts a copy of `body` in the inbox of each thread that wants it. Returns false if any was full.
bool actx_hub_publish(actx_topic* topic, const char* body, size_t size);
void actx_hub_close(actx_topic* topic);

// --- Shared by those two files ---

typedef struct {
  actx_member* members;  // Oldest first.
  actx_observer* observers;
  uint64_t serial;  // Goes up whenever a remote observer starts or stops.
  actx_names topics;
  actx_topic* published;
} actx_hub;

actx_hub* actx_hub_lock(void);
void actx_hub_unlock(void);
// A thread that loads actx twice is two members.
bool actx_members_share_thread(const actx_member* a, const actx_member* b);
// Call with the lock held, after the observers have changed.
void actx_hub_review_published(actx_hub* hub);

#endif
