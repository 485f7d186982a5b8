#include "tracker/requests.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

static bool make_room(actx_requests* requests, uint32_t record) {
  size_t before = requests->capacity;
  actx_request** grown = actx_array_reserve(requests->by_record, &requests->capacity,
                                            (size_t)record + 1, sizeof(actx_request*));
  if (grown == NULL) return false;
  for (size_t i = before; i < requests->capacity; i++) grown[i] = NULL;
  requests->by_record = grown;
  return true;
}

actx_request* actx_requests_get(actx_requests* requests, uint32_t record, uint64_t serial,
                                const char* label, uint32_t length) {
  if (record >= requests->capacity && !make_room(requests, record)) return NULL;
  actx_request* previous = requests->by_record[record];
  if (previous != NULL && previous->serial == serial) return previous;

  actx_request* request = malloc(sizeof(*request) + length);
  if (request == NULL) return NULL;
  uint64_t* totals = actx_tally_row_for(&requests->tally, label, length)->totals;
  totals[ACTX_TOTAL_REQUESTS]++;
  *request = (actx_request){.serial = serial, .totals = totals, .holds = 1, .length = length};
  memcpy(request->label, label, length);
  actx_request_release(previous);
  requests->by_record[record] = request;
  return request;
}

void actx_requests_clear(actx_requests* requests) {
  for (size_t i = 0; i < requests->capacity; i++) actx_request_release(requests->by_record[i]);
  free(requests->by_record);
  actx_tally_clear(&requests->tally);
  *requests = (actx_requests){0};
}

actx_request* actx_request_hold(actx_request* request) {
  if (request != NULL) request->holds++;
  return request;
}

void actx_request_release(actx_request* request) {
  if (request != NULL && --request->holds == 0) free(request);
}
