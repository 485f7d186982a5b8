// Answers questions about a tracker. Times are given to JavaScript in milliseconds.

#ifndef ACTX_TRACKER_REPORT_H
#define ACTX_TRACKER_REPORT_H

#include "tracker/tracker.h"

// types(serial) -> the figures of each type, by its number
napi_status actx_report_types(actx_call* call, actx_tracker* tracker);
// loop(serial) -> the loop's figures
napi_status actx_report_loop(actx_call* call, actx_tracker* tracker);
// labels(serial) -> [label, totals][]
napi_status actx_report_labels(actx_call* call, actx_tracker* tracker);
// usage(serial) -> what is held and what has been dropped
napi_status actx_report_usage(actx_call* call, actx_tracker* tracker);

typedef struct {
  double id;
  double type;
  double trigger_id;
  double age;
  double stack_serial;
  double depth;
} actx_row;

// Both call `addRows(objects, buffer, labels)`, where the buffer has an actx_row for each object.
// alive(serial, addRows)
napi_status actx_report_alive(actx_call* call, actx_tracker* tracker);
// chain(serial, addRows, id)
napi_status actx_report_chain(actx_call* call, actx_tracker* tracker);
// stack(serial, id) -> frames, or undefined
napi_status actx_report_stack(actx_call* call, actx_tracker* tracker);

#endif
