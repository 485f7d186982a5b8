#include "tracker/resources.h"

#include <stdlib.h>

enum { BUCKETS_MIN = 4096, SPARE_MAX = 1024 };

// Ids count up, so their low bits spread them well and keep neighbours in one cache line. Adding
// the higher bits spreads those that survive at a regular stride.
static actx_resource** bucket_of(const actx_resources* resources, uint64_t id) {
  return &resources->buckets[(id + (id >> 10) + (id >> 20)) & (resources->bucket_count - 1)];
}

static void link_bucket(actx_resources* resources, actx_resource* resource) {
  actx_resource** bucket = bucket_of(resources, resource->id);
  resource->next_in_bucket = *bucket;
  *bucket = resource;
}

// If memory runs out, the old buckets still work.
static void resize(actx_resources* resources, size_t bucket_count) {
  actx_resource** fresh = calloc(bucket_count, sizeof(actx_resource*));
  if (fresh == NULL) return;
  actx_resource** old = resources->buckets;
  size_t old_count = resources->bucket_count;
  resources->buckets = fresh;
  resources->bucket_count = bucket_count;
  for (size_t i = 0; i < old_count; i++) {
    for (actx_resource *resource = old[i], *next; resource != NULL; resource = next) {
      next = resource->next_in_bucket;
      link_bucket(resources, resource);
    }
  }
  free(old);
}

actx_resource* actx_resources_find(const actx_resources* resources, uint64_t id) {
  if (resources->count == 0) return NULL;
  actx_resource* resource = *bucket_of(resources, id);
  while (resource != NULL && resource->id != id) resource = resource->next_in_bucket;
  return resource;
}

static actx_resource* allocate(actx_resources* resources) {
  if (resources->count >= resources->limit) return NULL;
  size_t buckets = resources->bucket_count;
  if (resources->count * 2 >= buckets) {
    resize(resources, buckets == 0 ? BUCKETS_MIN : buckets * 2);
    if (resources->bucket_count == 0) return NULL;
  } else if (resources->count * 16 < buckets && buckets > BUCKETS_MIN) {
    resize(resources, buckets / 2);
  }
  actx_resource* resource = resources->spare;
  if (resource == NULL) return malloc(sizeof(*resource));
  resources->spare = resource->next_in_bucket;
  resources->spare_count--;
  return resource;
}

static void discard(actx_resources* resources, actx_resource* resource) {
  actx_resource** link = bucket_of(resources, resource->id);
  while (*link != resource) link = &(*link)->next_in_bucket;
  *link = resource->next_in_bucket;
  resources->count--;
  if (resource->request != NULL) actx_request_release(resource->request);
  if (resource->stack != NULL) actx_stack_release(resource->stack);
  if (resources->spare_count == SPARE_MAX) {
    free(resource);
    return;
  }
  resource->next_in_bucket = resources->spare;
  resources->spare = resource;
  resources->spare_count++;
}

static void release(actx_resources* resources, actx_resource* resource) {
  while (resource != NULL && --resource->holds == 0) {
    // A head that nothing holds has no pins, and so has let go of its parent.
    actx_resource* held = resource->head == resource ? resource->root : resource->parent;
    discard(resources, resource);
    resource = held;
  }
}

static actx_resource* root_of(const actx_resource* resource) {
  return resource->head->root != NULL ? resource->head->root : resource->head;
}

static void forget_oldest_ended(actx_resources* resources) {
  size_t oldest = resources->forgotten_count++;
  // By the time its turn comes, a resource has left the cache.
  __builtin_prefetch(resources->recently_ended[(oldest + 4) % ACTX_RECENTLY_ENDED]);
  actx_resources_unpin(resources, resources->recently_ended[oldest % ACTX_RECENTLY_ENDED]);
}

actx_resource* actx_resources_add(actx_resources* resources, uint64_t id, actx_resource* parent) {
  static const actx_resource blank;
  if (parent != NULL) parent->holds++;
  while (resources->count >= resources->limit &&
         resources->forgotten_count < resources->ended_count) {
    forget_oldest_ended(resources);
  }
  actx_resource* resource = allocate(resources);
  if (resource == NULL) {
    release(resources, parent);
    return NULL;
  }
  *resource = blank;
  resource->id = id;
  resource->head = resource;
  if (parent != NULL) {
    resource->parent = parent;
    resource->depth = parent->depth + 1;
    if (resource->depth % ACTX_CHAIN_NEAREST != 0) {
      resource->head = parent->head;
    } else {
      resource->root = root_of(parent);
      resource->root->holds++;
    }
  }
  actx_resources_pin(resource);
  link_bucket(resources, resource);
  resources->count++;

  resource->alive = true;
  resource->older = resources->newest;
  *(resource->older != NULL ? &resource->older->newer : &resources->oldest) = resource;
  resources->newest = resource;
  resources->alive++;
  return resource;
}

void actx_resources_end(actx_resources* resources, actx_resource* resource) {
  resource->alive = false;
  *(resource->older != NULL ? &resource->older->newer : &resources->oldest) = resource->newer;
  *(resource->newer != NULL ? &resource->newer->older : &resources->newest) = resource->older;
  resources->alive--;

  // It keeps its pin for a while: a promise is often settled before anything is chained to it.
  if (resources->ended_count - resources->forgotten_count == ACTX_RECENTLY_ENDED) {
    forget_oldest_ended(resources);
  }
  resources->recently_ended[resources->ended_count++ % ACTX_RECENTLY_ENDED] = resource;
}

void actx_resources_pin(actx_resource* resource) {
  resource->holds++;
  resource->head->pins_in_segment++;
}

void actx_resources_unpin(actx_resources* resources, actx_resource* resource) {
  actx_resource* head = resource->head;
  if (--head->pins_in_segment == 0) {
    release(resources, head->parent);
    head->parent = NULL;
  }
  release(resources, resource);
}

size_t actx_resources_chain(actx_resource* resource, actx_resource* chain[ACTX_CHAIN_MAX]) {
  actx_resource* root = root_of(resource);
  size_t length = 0;
  for (; resource != NULL && length <= ACTX_CHAIN_NEAREST; resource = resource->parent) {
    chain[length++] = resource;
  }
  if (chain[length - 1] != root) chain[length++] = root;
  return length;
}

void actx_resources_clear(actx_resources* resources) {
  for (size_t i = 0; i < resources->bucket_count; i++) {
    for (actx_resource *resource = resources->buckets[i], *next; resource != NULL;
         resource = next) {
      next = resource->next_in_bucket;
      discard(resources, resource);
    }
  }
  for (actx_resource *spare = resources->spare, *next; spare != NULL; spare = next) {
    next = spare->next_in_bucket;
    free(spare);
  }
  free(resources->buckets);
  *resources = (actx_resources){0};
}
