// A hash table from byte strings to entries that the caller owns. It does no locking.

#ifndef ACTX_BASE_NAMES_H
#define ACTX_BASE_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A member of the caller's entry. Set `text` and `length` before adding it.
typedef struct actx_name {
  const char* text;
  size_t length;
  uint64_t hash;
  struct actx_name* next;
} actx_name;

// Zeroed, it is empty.
typedef struct {
  actx_name** buckets;
  size_t bucket_count;
  size_t count;
} actx_names;

actx_name* actx_names_find(const actx_names* names, const char* text, size_t length);
// The name must not be in the table yet. Returns false when memory runs out.
bool actx_names_add(actx_names* names, actx_name* name);
void actx_names_remove(actx_names* names, actx_name* name);
// The entry after `name`, or the first if that is NULL, in no particular order.
actx_name* actx_names_next(const actx_names* names, const actx_name* name);
// Empties the table, passing each entry to `release` unless that is NULL.
void actx_names_clear(actx_names* names, void (*release)(actx_name* name));

#endif
