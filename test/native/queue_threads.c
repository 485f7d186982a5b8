// The queue between threads, and the hub while threads join, forward, publish and leave.

#include <sched.h>
#include <string.h>

#include "channel/hub.h"
#include "check.h"

enum { SENDERS = 3, MESSAGES = 20000, LIVES = 150 };

static const uint16_t NAME_UNITS[] = {'a', '.', 'b'};
static const uint16_t PATTERN_UNITS[] = {'a', '*'};
static const actx_text NAME = {NAME_UNITS, 3};
static const actx_text PATTERN = {PATTERN_UNITS, 2};
static const actx_queue_size LIMIT = {64, 1 << 20};

// On the heap, so that a ring after its owner has left is a use after free.
typedef struct {
  actx_bell bell;
  atomic_uint rings;
} counting_bell;

static void ring(actx_bell* bell) {
  atomic_fetch_add_explicit(&((counting_bell*)bell)->rings, 1, memory_order_relaxed);
}

static actx_bell* new_bell(void) {
  counting_bell* bell = calloc(1, sizeof(*bell));
  CHECK(bell != NULL);
  bell->bell.ring = ring;
  return &bell->bell;
}

static actx_message numbered(uint32_t sender, uint32_t number) {
  uint32_t* body = malloc(sizeof(*body));
  CHECK(body != NULL);
  *body = number;
  return (actx_message){NAME, sender, body, sizeof(*body)};
}

static actx_queue queue;
static atomic_uint next_sender;

static void send_all(void* unused) {
  (void)unused;
  uint32_t sender = atomic_fetch_add(&next_sender, 1);
  for (uint32_t number = 1; number <= MESSAGES; number++) {
    if (!actx_queue_push(&queue, numbered(sender, number))) sched_yield();
  }
}

static void test_each_message_arrives_in_order_or_is_counted(void) {
  actx_bell* bell = new_bell();
  CHECK(actx_queue_init(&queue, LIMIT, bell));
  uv_thread_t threads[SENDERS];
  for (int i = 0; i < SENDERS; i++) CHECK(uv_thread_create(&threads[i], send_all, NULL) == 0);
  uint32_t last[SENDERS] = {0};
  uint64_t received = 0;
  for (actx_queue_status status = {0}; received + status.dropped < (uint64_t)SENDERS * MESSAGES;) {
    actx_batch* batch = actx_queue_take(&queue);
    for (const actx_message* each = NULL;
         batch != NULL && (each = actx_batch_next(batch, each)) != NULL; received++) {
      uint32_t number;
      memcpy(&number, each->body, sizeof(number));
      CHECK(number > last[each->sender]);
      last[each->sender] = number;
    }
    if (batch == NULL) sched_yield();
    actx_batch_free(batch);
    status = actx_queue_read_status(&queue);
    CHECK(status.size.length <= LIMIT.length);
  }
  for (int i = 0; i < SENDERS; i++) CHECK(uv_thread_join(&threads[i]) == 0);
  actx_queue_status status = actx_queue_read_status(&queue);
  CHECK(received > 0 && received + status.dropped == (uint64_t)SENDERS * MESSAGES);
  CHECK(status.size.length == 0 && status.size.bytes == 0);
  actx_queue_destroy(&queue);
  free(bell);
}

// Relaxed throughout, so that these order nothing that the hub itself must order.
static atomic_uint forwarded;
static atomic_uint published;

static void drain(actx_queue* from, atomic_uint* count) {
  actx_batch* batch = actx_queue_take(from);
  if (batch != NULL) {
    CHECK(actx_text_compare(actx_batch_next(batch, NULL)->name, NAME) == 0);
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
  }
  actx_batch_free(batch);
}

static void take_part(actx_member* member, actx_observer* observer, actx_targets* targets) {
  CHECK(actx_targets_update(targets, member));
  actx_targets_confirm(targets, member);
  sched_yield();
  for (size_t i = 0; i < targets->count; i++)
    actx_queue_push(&targets->observers[i]->queue, numbered(0, 0));
  actx_topic* topic = actx_hub_open(NAME);
  CHECK(topic != NULL && actx_hub_publish(topic, "1", 1));
  actx_hub_close(topic);

  actx_topic_list list;
  CHECK(actx_hub_list(member, &PATTERN, &list) && list.count == 1);
  CHECK(list.rows[0].subscribers_here == 1);
  actx_topic_list_free(&list);
  (void)actx_observer_is_ready(observer);
  drain(&observer->queue, &forwarded);
  drain(&member->inbox, &published);
}

static void live_many_lives(void* unused) {
  (void)unused;
  static const _Atomic uint32_t subscribers = 1;
  for (int life = 0; life < LIVES; life++) {
    actx_bell* bell = new_bell();
    actx_member member;
    actx_targets targets = {0};
    actx_holder holder = {.member = &member, .subscribers = &subscribers};
    CHECK(actx_hub_join(&member, bell) && actx_hub_hold(&holder, NAME));
    actx_hub_review(&holder);
    actx_observer* observer = actx_hub_observe(&member, PATTERN, LIMIT);
    CHECK(observer != NULL);
    for (int turn = 0; turn <= life % 8; turn++) take_part(&member, observer, &targets);
    actx_hub_stop_observing(observer);
    actx_targets_clear(&targets);
    actx_hub_let_go(&holder);
    actx_hub_leave(&member);
    free(bell);
  }
}

static void test_members_come_and_go_and_leave_nothing(void) {
  uv_thread_t threads[SENDERS];
  for (int i = 0; i < SENDERS; i++)
    CHECK(uv_thread_create(&threads[i], live_many_lives, NULL) == 0);
  for (int i = 0; i < SENDERS; i++) CHECK(uv_thread_join(&threads[i]) == 0);
  CHECK(forwarded > 0 && published > 0);
  actx_hub* hub = actx_hub_lock();
  CHECK(hub->members == NULL && hub->observers == NULL && hub->topics.count == 0);
  actx_hub_unlock();
}

int main(void) {
  test_each_message_arrives_in_order_or_is_counted();
  test_members_come_and_go_and_leave_nothing();
  return 0;
}
