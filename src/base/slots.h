// Gives pointers small integer ids, from 1, and reuses the ids that are given back.

#ifndef ACTX_BASE_SLOTS_H
#define ACTX_BASE_SLOTS_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  void* item;
  uint32_t next_free;
} actx_slot;

// Zeroed, it is empty.
typedef struct {
  actx_slot* slots;
  size_t capacity;
  uint32_t highest;
  uint32_t first_free;
} actx_slots;

// Returns 0 when memory runs out.
uint32_t actx_slots_add(actx_slots* slots, void* item);
// Returns NULL for an id that is not in use.
void* actx_slots_get(const actx_slots* slots, uint32_t id);
// The id must be in use.
void actx_slots_remove(actx_slots* slots, uint32_t id);
// Empties the table, passing each item to `release` unless that is NULL.
void actx_slots_clear(actx_slots* slots, void (*release)(void* item));

#endif
