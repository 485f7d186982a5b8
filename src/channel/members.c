#include <stdlib.h>

#include "channel/hub.h"

static const actx_queue_size INBOX_LIMIT = {ACTX_INBOX_LENGTH_MAX, ACTX_INBOX_BYTES_MAX};

// Never destroyed, since other threads may still be running while the process exits.
static uv_once_t hub_once = UV_ONCE_INIT;
static uv_mutex_t hub_mutex;
static actx_hub the_hub;

static void init_hub_mutex(void) {
  // A plain mutex takes no resource that could run out.
  if (uv_mutex_init(&hub_mutex) != 0) abort();
}

actx_hub* actx_hub_lock(void) {
  uv_once(&hub_once, init_hub_mutex);
  uv_mutex_lock(&hub_mutex);
  return &the_hub;
}

void actx_hub_unlock(void) {
  uv_mutex_unlock(&hub_mutex);
}

bool actx_members_share_thread(const actx_member* a, const actx_member* b) {
  return uv_thread_equal(&a->thread, &b->thread) != 0;
}

// Only a thread's oldest member forwards, so that no message is sent twice.
static bool must_forward(const actx_hub* hub, const actx_member* member,
                         const actx_observer* observer) {
  if (!observer->remote || actx_members_share_thread(member, observer->member)) return false;
  const actx_member* oldest = hub->members;
  while (!actx_members_share_thread(oldest, member)) oldest = oldest->next;
  return oldest == member;
}

static void tell_forwarders(actx_hub* hub, const actx_observer* observer) {
  for (actx_member* member = hub->members; member != NULL; member = member->next) {
    if (must_forward(hub, member, observer)) member->bell->ring(member->bell);
  }
}

static void stop_keeping_observers_waiting(actx_hub* hub, actx_member* member, uint64_t serial) {
  for (actx_observer* observer = hub->observers; observer != NULL; observer = observer->next) {
    if (observer->serial > member->forwards_up_to && must_forward(hub, member, observer)) {
      observer->member->bell->ring(observer->member->bell);
    }
  }
  member->forwards_up_to = serial;
}

bool actx_hub_join(actx_member* member, actx_bell* bell) {
  *member = (actx_member){.bell = bell, .thread = uv_thread_self()};
  if (!actx_queue_init(&member->inbox, INBOX_LIMIT, bell)) return false;
  actx_member** link = &actx_hub_lock()->members;
  while (*link != NULL) link = &(*link)->next;
  *link = member;
  actx_hub_unlock();
  return true;
}

void actx_hub_leave(actx_member* member) {
  actx_hub* hub = actx_hub_lock();
  stop_keeping_observers_waiting(hub, member, hub->serial);
  actx_member** link = &hub->members;
  while (*link != member) link = &(*link)->next;
  *link = member->next;
  actx_hub_unlock();
  actx_queue_destroy(&member->inbox);
}

actx_observer* actx_hub_observe(actx_member* member, actx_text pattern, actx_queue_size limit) {
  actx_observer* observer = malloc(sizeof(*observer) + pattern.length * sizeof(uint16_t));
  if (observer == NULL) return NULL;
  *observer = (actx_observer){.member = member, .remote = limit.length > 0, .references = 1};
  observer->pattern = actx_text_copy(observer->pattern_units, pattern);
  if (!actx_queue_init(&observer->queue, limit, member->bell)) {
    free(observer);
    return NULL;
  }
  actx_hub* hub = actx_hub_lock();
  if (observer->remote) observer->serial = ++hub->serial;
  observer->next = hub->observers;
  hub->observers = observer;
  tell_forwarders(hub, observer);
  actx_hub_review_published(hub);
  actx_hub_unlock();
  return observer;
}

void actx_hub_stop_observing(actx_observer* observer) {
  actx_hub* hub = actx_hub_lock();
  actx_observer** link = &hub->observers;
  while (*link != observer) link = &(*link)->next;
  *link = observer->next;
  if (observer->remote) hub->serial++;
  tell_forwarders(hub, observer);
  observer->member = NULL;
  actx_hub_review_published(hub);
  actx_hub_unlock();
  actx_queue_close(&observer->queue);
  actx_observer_release(observer);
}

void actx_observer_retain(actx_observer* observer) {
  actx_hub_lock();
  observer->references++;
  actx_hub_unlock();
}

void actx_observer_release(actx_observer* observer) {
  actx_hub_lock();
  bool was_last = --observer->references == 0;
  actx_hub_unlock();
  if (!was_last) return;
  actx_queue_destroy(&observer->queue);
  free(observer);
}

bool actx_observer_is_ready(const actx_observer* observer) {
  actx_hub* hub = actx_hub_lock();
  bool ready = true;
  for (actx_member* member = hub->members; member != NULL && ready; member = member->next) {
    ready = member->forwards_up_to >= observer->serial || !must_forward(hub, member, observer);
  }
  actx_hub_unlock();
  return ready;
}

static bool collect_targets(actx_hub* hub, const actx_member* member, actx_targets* targets) {
  size_t room = 0;
  for (actx_observer* observer = hub->observers; observer != NULL; observer = observer->next)
    room++;
  *targets = (actx_targets){.serial = hub->serial};
  if (room == 0) return true;
  targets->observers = malloc(room * sizeof(actx_observer*));
  if (targets->observers == NULL) return false;
  for (actx_observer* observer = hub->observers; observer != NULL; observer = observer->next) {
    if (!must_forward(hub, member, observer)) continue;
    observer->references++;
    targets->observers[targets->count++] = observer;
  }
  return true;
}

bool actx_targets_update(actx_targets* targets, const actx_member* member) {
  actx_targets fresh;
  actx_hub* hub = actx_hub_lock();
  bool is_current = hub->serial == targets->serial;
  bool collected = !is_current && collect_targets(hub, member, &fresh);
  actx_hub_unlock();
  if (!collected) return is_current;
  actx_targets_clear(targets);
  *targets = fresh;
  return true;
}

void actx_targets_confirm(const actx_targets* targets, actx_member* member) {
  stop_keeping_observers_waiting(actx_hub_lock(), member, targets->serial);
  actx_hub_unlock();
}

void actx_targets_clear(actx_targets* targets) {
  for (size_t i = 0; i < targets->count; i++) actx_observer_release(targets->observers[i]);
  free(targets->observers);
  *targets = (actx_targets){0};
}
