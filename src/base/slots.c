#include "base/slots.h"

#include <stdlib.h>

#include "base/array.h"

uint32_t actx_slots_add(actx_slots* slots, void* item) {
  uint32_t id = slots->first_free;
  if (id != 0) {
    slots->first_free = slots->slots[id - 1].next_free;
  } else {
    if (slots->highest == INT32_MAX) return 0;
    actx_slot* grown =
        actx_array_reserve(slots->slots, &slots->capacity, slots->highest + 1U, sizeof(*grown));
    if (grown == NULL) return 0;
    slots->slots = grown;
    id = ++slots->highest;
  }
  slots->slots[id - 1].item = item;
  return id;
}

void* actx_slots_get(const actx_slots* slots, uint32_t id) {
  return id == 0 || id > slots->highest ? NULL : slots->slots[id - 1].item;
}

void actx_slots_remove(actx_slots* slots, uint32_t id) {
  slots->slots[id - 1] = (actx_slot){NULL, slots->first_free};
  slots->first_free = id;
}

void actx_slots_clear(actx_slots* slots, void (*release)(void* item)) {
  for (uint32_t i = 0; release != NULL && i < slots->highest; i++) {
    if (slots->slots[i].item != NULL) release(slots->slots[i].item);
  }
  free(slots->slots);
  *slots = (actx_slots){0};
}
