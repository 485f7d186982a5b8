#include "base/array.h"

#include <stdint.h>
#include <stdlib.h>

void* actx_array_reserve(void* items, size_t* capacity, size_t needed, size_t size) {
  if (needed <= *capacity) return items;
  if (needed > SIZE_MAX / 2 / size) return NULL;
  size_t larger = *capacity < 8 ? 8 : *capacity;
  while (larger < needed) larger *= 2;
  void* moved = realloc(items, larger * size);
  if (moved != NULL) *capacity = larger;
  return moved;
}
