// Builds plain objects and arrays to return to JavaScript.

#ifndef ACTX_TRACKER_FIELDS_H
#define ACTX_TRACKER_FIELDS_H

#include "base/js.h"

typedef struct {
  const char* name;
  double number;
  const char* text;  // Taken instead of `number`, unless NULL.
} actx_field;

napi_status actx_fields_object(napi_env env, const actx_field* fields, size_t count,
                               napi_value* object);
napi_status actx_fields_append(napi_env env, napi_value array, napi_value item);

#endif
