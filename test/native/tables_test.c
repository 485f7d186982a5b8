// The tables in src/base, each against a plain array.

#include <string.h>

#include "base/array.h"
#include "base/names.h"
#include "base/slots.h"
#include "base/tally.h"
#include "check.h"

enum { ITEMS = 3000, STEPS = 200000 };

static void test_array_keeps_its_items_and_refuses_huge_sizes(void) {
  size_t capacity = 0;
  size_t* items = NULL;
  for (size_t i = 0; i < ITEMS; i++) {
    items = actx_array_reserve(items, &capacity, i + 1, sizeof(*items));
    CHECK(items != NULL && capacity > i && capacity <= 2 * i + 8);
    items[i] = i;
  }
  size_t before = capacity;
  CHECK(actx_array_reserve(items, &capacity, SIZE_MAX / sizeof(*items) + 2, sizeof(*items)) ==
        NULL);
  CHECK(actx_array_reserve(items, &capacity, SIZE_MAX, 1) == NULL);
  CHECK(capacity == before);
  for (size_t i = 0; i < ITEMS; i++) CHECK(items[i] == i);
  free(items);
}

typedef struct {
  actx_name name;
  uint32_t bytes;  // Most have zero bytes among them.
  bool present;
} named;

static void mark_absent(actx_name* name) {
  CHECK(((named*)name)->present);
  ((named*)name)->present = false;
}

static void test_names_finds_exactly_what_it_holds(void) {
  static named entries[ITEMS];
  actx_names names = {0};
  uint64_t random = 1;
  size_t count = 0;
  CHECK(actx_names_next(&names, NULL) == NULL);
  for (int step = 0; step < STEPS; step++) {
    uint32_t index = next_random(&random, ITEMS);
    named* entry = &entries[index];
    // Pairs of entries differ in length alone.
    entry->bytes = index / 2;
    entry->name.text = (const char*)&entry->bytes;
    entry->name.length = 3 + index % 2;
    actx_name* found = actx_names_find(&names, entry->name.text, entry->name.length);
    CHECK(found == (entry->present ? &entry->name : NULL));
    if (entry->present) {
      actx_names_remove(&names, found);
    } else {
      CHECK(actx_names_add(&names, &entry->name));
    }
    count = entry->present ? count - 1 : count + 1;
    entry->present = !entry->present;
    CHECK(names.count == count);
  }
  for (actx_name* name = NULL; (name = actx_names_next(&names, name)) != NULL; count--) {
    CHECK(((named*)name)->present);
  }
  CHECK(count == 0);
  actx_names_clear(&names, mark_absent);
  for (size_t i = 0; i < ITEMS; i++) CHECK(!entries[i].present);
  CHECK(actx_names_find(&names, "", 0) == NULL);
}

static void forget_id(void* item) {
  CHECK(*(uint32_t*)item != 0);
  *(uint32_t*)item = 0;
}

static void test_slots_reuses_ids_and_never_shares_one(void) {
  static uint32_t ids[ITEMS];
  actx_slots slots = {0};
  uint64_t random = 2;
  for (int step = 0; step < STEPS; step++) {
    uint32_t* id = &ids[next_random(&random, ITEMS)];
    if (*id == 0) {
      *id = actx_slots_add(&slots, id);
      CHECK(*id >= 1 && *id <= ITEMS);
    } else {
      CHECK(actx_slots_get(&slots, *id) == id);
      actx_slots_remove(&slots, *id);
      CHECK(actx_slots_get(&slots, *id) == NULL);
      *id = 0;
    }
  }
  CHECK(actx_slots_get(&slots, 0) == NULL);
  CHECK(actx_slots_get(&slots, slots.highest + 1) == NULL);
  CHECK(actx_slots_get(&slots, UINT32_MAX) == NULL);
  actx_slots_clear(&slots, forget_id);
  for (size_t i = 0; i < ITEMS; i++) CHECK(ids[i] == 0);
}

static void test_tally_folds_labels_past_its_cap_and_loses_nothing(void) {
  actx_tally tally = {0};
  actx_tally_row_for(&tally, "(other)", strlen("(other)"))->totals[0]++;
  for (int round = 0; round < 2; round++) {
    for (uint32_t i = 0; i < ITEMS; i++) {
      actx_tally_row_for(&tally, (const char*)&i, sizeof(i))->totals[0]++;
    }
  }
  size_t rows = 0;
  actx_tally_row* row = actx_tally_next(&tally, NULL);
  for (; row != &tally.other; row = actx_tally_next(&tally, row), rows++) {
    CHECK(row != NULL && row->totals[0] == 2);
  }
  CHECK(rows == ACTX_TALLY_LABELS_MAX);
  CHECK(row->totals[0] == 2 * (ITEMS - ACTX_TALLY_LABELS_MAX) + 1);
  CHECK(actx_tally_next(&tally, row) == NULL);
  actx_tally_clear(&tally);
  CHECK(actx_tally_next(&tally, NULL) == NULL);
}

int main(void) {
  test_array_keeps_its_items_and_refuses_huge_sizes();
  test_names_finds_exactly_what_it_holds();
  test_slots_reuses_ids_and_never_shares_one();
  test_tally_folds_labels_past_its_cap_and_loses_nothing();
  return 0;
}
