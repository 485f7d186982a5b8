// The table of resources: those alive, those that ended last, and the ancestors of both.
//
// A chain of causes can grow for ever, so it is cut into *segments* of ACTX_CHAIN_NEAREST
// generations. Inside a segment, a child holds its parent. A segment's *head* holds the root, and
// holds its own parent only while something in the segment is *pinned*: alive, running or recently
// ended. So a pinned resource keeps its own segment, the one before it and the root, and no more.

#ifndef ACTX_TRACKER_RESOURCES_H
#define ACTX_TRACKER_RESOURCES_H

#include "tracker/requests.h"
#include "tracker/stacks.h"

enum { ACTX_CHAIN_NEAREST = 64, ACTX_RECENTLY_ENDED = 1024 };

typedef struct actx_resource actx_resource;

struct actx_resource {
  uint64_t id;
  actx_resource* next_in_bucket;
  actx_resource* parent;
  actx_resource* head;
  actx_resource* root;   // Set on a head that is not itself the root.
  actx_resource* older;  // Among the living.
  actx_resource* newer;
  uint64_t depth;
  uint32_t holds;
  uint32_t pins_in_segment;  // Counted on the head.
  bool alive;

  // The rest starts zeroed and is the owner's to fill. The request and the stack are held.
  bool has_run;
  uint16_t type;
  uint32_t object_index;  // From 1: where its batch of events has its JavaScript object.
  uint64_t trigger_id;
  uint64_t created;
  uint64_t idle_since;
  uint64_t origin_track;
  actx_request* request;
  actx_stack* stack;
  void* watch;
};

// Zeroed and given a `limit`, it is empty.
typedef struct {
  size_t limit;
  size_t count;
  size_t alive;
  actx_resource* oldest;
  actx_resource* newest;

  actx_resource** buckets;
  size_t bucket_count;
  actx_resource* spare;
  size_t spare_count;
  size_t ended_count;
  size_t forgotten_count;
  actx_resource* recently_ended[ACTX_RECENTLY_ENDED];
} actx_resources;

actx_resource* actx_resources_find(const actx_resources* resources, uint64_t id);
// Adds a living resource, whose id must be new. At the limit the recently ended give way; it
// returns NULL if that makes no room, or memory runs out.
actx_resource* actx_resources_add(actx_resources* resources, uint64_t id, actx_resource* parent);
// The resource must be alive. Any other that is not pinned may be gone afterwards.
void actx_resources_end(actx_resources* resources, actx_resource* resource);
void actx_resources_pin(actx_resource* resource);
void actx_resources_unpin(actx_resources* resources, actx_resource* resource);
void actx_resources_clear(actx_resources* resources);

// Lists the resource, its nearest ancestors and the root, and returns how many.
enum { ACTX_CHAIN_MAX = ACTX_CHAIN_NEAREST + 2 };
size_t actx_resources_chain(actx_resource* resource, actx_resource* chain[ACTX_CHAIN_MAX]);

#endif
