// A tracker's books: it reads batches of events, and keeps the resources and every total.
//
// It knows nothing of JavaScript or libuv, and trusts nothing in the events. Times are nanoseconds.

#ifndef ACTX_TRACKER_LEDGER_H
#define ACTX_TRACKER_LEDGER_H

#include "tracker/histogram.h"
#include "tracker/resources.h"
#include "tracker/slice.h"

// These and actx_event are the format that lib/tracker/intake.js writes.
enum {
  ACTX_EVENT_INIT,
  ACTX_EVENT_BEFORE,
  ACTX_EVENT_AFTER,
  ACTX_EVENT_END,
  ACTX_EVENT_REQUEST,  // The resources that follow belong to the context record `id`, or to none.
  ACTX_EVENT_KIND_BITS = 3,
};

typedef struct {
  double code;  // The kind of event, and above it an init's type.
  double id;
  double time;  // An init may have 0, and then takes the time of the next event that has one.
  double trigger_id;
} actx_event;

// Node's ids lie below this, and those that actx gives to promises from here up.
#define ACTX_FIRST_PROMISE_ID ((uint64_t)1 << 48)

enum { ACTX_TYPES_MAX = 1024, ACTX_TYPE_NAME_MAX = 255, ACTX_SCOPES_MAX = 1 << 16 };
// The first types to be defined. Callbacks of resources that are not in the table go to these.
enum { ACTX_TYPE_UNTRACKED, ACTX_TYPE_PROMISE };

typedef struct {
  bool runs_once;  // A resource of this type ends with its first callback.
  bool is_asked;   // Its objects can tell whether they have ended.
  uint64_t created;
  uint64_t alive;
  uint64_t callbacks;
  actx_histogram wait;
  actx_histogram run;
  char quoted_name[];
} actx_type;

// A callback in progress.
typedef struct {
  uint64_t id;
  actx_resource* resource;  // Pinned, or NULL if it is not in the table.
  actx_type* type;
  uint64_t start;
  uint64_t nested;  // The time that scopes inside it have taken.
  bool is_first;
} actx_scope;

typedef struct actx_ledger actx_ledger;

// Zero it, set `resources.limit` and the callbacks, and define the first two types.
struct actx_ledger {
  // Returns the request for a context record's id, which may be any number, or NULL.
  actx_request* (*find_request)(actx_ledger* ledger, uint32_t record);
  // Called when a resource whose `watch` is set ends or is cleared away.
  void (*unwatch)(actx_resource* resource);
  // Optional. Takes over `slice->track_name`.
  void (*on_slice)(actx_ledger* ledger, const actx_slice* slice);

  actx_resources resources;
  actx_requests requests;
  actx_stacks stacks;
  actx_type* types[ACTX_TYPES_MAX];
  size_t type_count;
  actx_scope* scopes;
  size_t scope_capacity;
  size_t depth;
  actx_request* request;
  uint64_t dropped_resources;
  uint64_t dropped_events;
};

// Gives the type the next number. Returns NULL at either limit, or when memory runs out.
actx_type* actx_ledger_define(actx_ledger* ledger, const char* name, size_t length);
// Reads the whole events among `size` bytes. The nth init among them gets `object_index` n.
void actx_ledger_read(actx_ledger* ledger, const void* bytes, size_t size, uint64_t now);
// Ends every callback in progress.
void actx_ledger_unwind(actx_ledger* ledger, uint64_t now);
// Does nothing if the resource has ended already.
void actx_ledger_end(actx_ledger* ledger, actx_resource* resource);
void actx_ledger_clear(actx_ledger* ledger);

#endif
