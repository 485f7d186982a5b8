#include "base/names.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_BUCKET_COUNT = 16 };

// FNV-1a, folded so that the low bits, which choose the bucket, depend on all the others.
static uint64_t hash_of(const char* text, size_t length) {
  uint64_t hash = 0xcbf29ce484222325U;
  for (size_t i = 0; i < length; i++) hash = (hash ^ (unsigned char)text[i]) * 0x100000001b3U;
  return hash ^ (hash >> 32);
}

static actx_name** bucket_of(const actx_names* names, uint64_t hash) {
  return &names->buckets[hash & (names->bucket_count - 1)];
}

static void link_name(actx_names* names, actx_name* name) {
  actx_name** bucket = bucket_of(names, name->hash);
  name->next = *bucket;
  *bucket = name;
}

static bool grow(actx_names* names) {
  actx_names larger = *names;
  larger.bucket_count = names->bucket_count == 0 ? FIRST_BUCKET_COUNT : names->bucket_count * 2;
  larger.buckets = calloc(larger.bucket_count, sizeof(actx_name*));
  if (larger.buckets == NULL) return false;
  for (size_t i = 0; i < names->bucket_count; i++) {
    for (actx_name *name = names->buckets[i], *next; name != NULL; name = next) {
      next = name->next;
      link_name(&larger, name);
    }
  }
  free(names->buckets);
  *names = larger;
  return true;
}

actx_name* actx_names_find(const actx_names* names, const char* text, size_t length) {
  if (names->count == 0) return NULL;
  uint64_t hash = hash_of(text, length);
  for (actx_name* name = *bucket_of(names, hash); name != NULL; name = name->next) {
    if (name->hash == hash && name->length == length && memcmp(name->text, text, length) == 0) {
      return name;
    }
  }
  return NULL;
}

bool actx_names_add(actx_names* names, actx_name* name) {
  if (names->count == names->bucket_count && !grow(names)) return false;
  name->hash = hash_of(name->text, name->length);
  link_name(names, name);
  names->count++;
  return true;
}

void actx_names_remove(actx_names* names, actx_name* name) {
  actx_name** link = bucket_of(names, name->hash);
  while (*link != name) link = &(*link)->next;
  *link = name->next;
  names->count--;
}

actx_name* actx_names_next(const actx_names* names, const actx_name* name) {
  if (name != NULL && name->next != NULL) return name->next;
  size_t i = name == NULL ? 0 : (size_t)(bucket_of(names, name->hash) - names->buckets) + 1;
  for (; i < names->bucket_count; i++) {
    if (names->buckets[i] != NULL) return names->buckets[i];
  }
  return NULL;
}

void actx_names_clear(actx_names* names, void (*release)(actx_name* name)) {
  for (actx_name *name = actx_names_next(names, NULL), *next; name != NULL; name = next) {
    next = actx_names_next(names, name);
    if (release != NULL) release(name);
  }
  free(names->buckets);
  *names = (actx_names){0};
}
