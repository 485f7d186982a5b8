// The tracker's event buffer. An input is read twice: as raw events, and as a short code for likely
// ones, since random doubles seldom name the same resource twice.

#include <string.h>

#include "check.h"
#include "tracker/ledger.h"

enum { BATCH_MAX = 256, LIMIT = 2 * ACTX_RECENTLY_ENDED, RECORDS = 4 };

static uint64_t batches;

// Record ids come to stand for other requests, as they do after a collection.
static actx_request* find_request(actx_ledger* ledger, uint32_t record) {
  if (record > RECORDS) return NULL;
  return actx_requests_get(&ledger->requests, record, batches / 2 * RECORDS + record, "\"\n",
                           record % 3);
}

static void on_slice(actx_ledger* ledger, const actx_slice* slice) {
  (void)ledger;
  char text[ACTX_SLICE_TEXT_MAX];
  CHECK(actx_slice_format(text, slice, UINT64_MAX, UINT64_MAX) > text);
  free(slice->track_name);
}

static void check_books(const actx_ledger* ledger) {
  size_t alive = 0;
  for (actx_resource* each = ledger->resources.oldest; each != NULL; each = each->newer) {
    CHECK(each->alive && actx_resources_find(&ledger->resources, each->id) == each);
    actx_resource* chain[ACTX_CHAIN_MAX];
    size_t length = actx_resources_chain(each, chain);
    CHECK(length >= 1 && chain[0] == each);
    for (size_t i = 1; i < length; i++) {
      CHECK(actx_resources_find(&ledger->resources, chain[i]->id) == chain[i]);
    }
    alive++;
  }
  CHECK(alive == ledger->resources.alive && ledger->resources.count <= LIMIT);
  for (size_t i = 0; i < ledger->type_count; i++) alive -= ledger->types[i]->alive;
  CHECK(alive == 0);
}

// Chains long enough to be cut into segments, and to push ended resources out of the table.
static void grow_chain(actx_ledger* ledger, double parent, unsigned length, double* last_id) {
  for (unsigned i = 0; i < length; i++) {
    const actx_event events[] = {{ACTX_EVENT_INIT, ++*last_id, 1, parent},
                                 {ACTX_EVENT_END, parent, 1, 0}};
    actx_ledger_read(ledger, events, sizeof(events), 1);
    parent = *last_id;
  }
}

static void read_coded(actx_ledger* ledger, const uint8_t* data, size_t size) {
  actx_event batch[BATCH_MAX];
  size_t count = 0;
  double last_id = 256;
  for (const uint8_t* code = data; code + 4 <= data + size; code += 4) {
    // Ids are small ones, or count back from the end of the last chain.
    double id = code[1] < 128 ? code[1] % 16 : last_id - code[1] % 128;
    double trigger_id = code[3] < 128 ? code[3] % 16 : last_id - code[3] % 128;
    if (code[0] < 224) batch[count++] = (actx_event){code[0] % 32, id, code[2], trigger_id};
    if (code[0] < 224 && count < BATCH_MAX) continue;
    actx_ledger_read(ledger, batch, count * sizeof(*batch), code[2]);
    count = 0;
    batches++;
    if (code[0] >= 248) grow_chain(ledger, id, code[2] * 2U, &last_id);
    if (code[0] == 224) actx_ledger_unwind(ledger, code[2]);
  }
  actx_ledger_read(ledger, batch, count * sizeof(*batch), 0);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  actx_ledger* ledger = calloc(1, sizeof(*ledger));
  CHECK(ledger != NULL);
  batches = 0;
  ledger->resources.limit = LIMIT;
  ledger->find_request = find_request;
  ledger->on_slice = on_slice;
  size_t name_length = size < ACTX_TYPE_NAME_MAX ? size : ACTX_TYPE_NAME_MAX;
  for (int i = 0; i < 3; i++) {
    actx_type* type = actx_ledger_define(ledger, (const char*)data, name_length);
    CHECK(type != NULL);
    type->runs_once = i == ACTX_TYPE_PROMISE;
  }
  actx_ledger_read(ledger, data, size, UINT64_MAX);
  read_coded(ledger, data, size);
  check_books(ledger);
  actx_ledger_unwind(ledger, 0);
  check_books(ledger);
  actx_ledger_clear(ledger);
  free(ledger);
  return 0;
}
