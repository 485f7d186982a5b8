#include "tracker/fields.h"

napi_status actx_fields_object(napi_env env, const actx_field* fields, size_t count,
                               napi_value* object) {
  ACTX_TRY(napi_create_object(env, object));
  for (const actx_field* field = fields; field < fields + count; field++) {
    napi_value value;
    ACTX_TRY(field->text != NULL
                 ? napi_create_string_utf8(env, field->text, NAPI_AUTO_LENGTH, &value)
                 : napi_create_double(env, field->number, &value));
    ACTX_TRY(napi_set_named_property(env, *object, field->name, value));
  }
  return napi_ok;
}

napi_status actx_fields_append(napi_env env, napi_value array, napi_value item) {
  uint32_t length;
  ACTX_TRY(napi_get_array_length(env, array, &length));
  return napi_set_element(env, array, length, item);
}
