#ifndef ACTX_BASE_ARRAY_H
#define ACTX_BASE_ARRAY_H

#include <stddef.h>

// Returns `items`, moved if need be, with room for `needed` (at least 1) items of `size` bytes.
// When memory runs out it returns NULL, and leaves `items` and `*capacity` as they were.
void* actx_array_reserve(void* items, size_t* capacity, size_t needed, size_t size);

#endif
