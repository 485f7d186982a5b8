#include "base/js.h"

typedef struct {
  const actx_method* method;
  actx_part* state;
} bound_method;

typedef struct {
  actx_part part;
  bound_method methods[];
} method_table;

static napi_value dispatch(napi_env env, napi_callback_info info) {
  actx_call call;
  call.env = env;
  call.result = NULL;
  size_t argc = ACTX_ARGS_MAX;
  void* data = NULL;
  napi_status status = napi_get_cb_info(env, info, &argc, call.args, NULL, &data);
  if (status == napi_ok) {
    const bound_method* bound = data;
    call.state = bound->state;
    status = bound->method->run(&call);
  }
  if (status == napi_ok) return call.result;
  actx_throw_status(env, status);
  return NULL;
}

napi_status actx_export(actx_part* part, napi_value exports, const char* name,
                        const actx_method* methods, size_t count) {
  napi_env env = part->thread->env;
  size_t size = sizeof(method_table) + count * sizeof(bound_method);
  method_table* table = actx_thread_add_part(part->thread, size, NULL, NULL);
  if (table == NULL) return actx_throw_no_memory(env);

  napi_value object;
  ACTX_TRY(napi_create_object(env, &object));
  for (size_t i = 0; i < count; i++) {
    table->methods[i] = (bound_method){&methods[i], part};
    napi_value function;
    ACTX_TRY(napi_create_function(env, methods[i].name, NAPI_AUTO_LENGTH, dispatch,
                                  &table->methods[i], &function));
    ACTX_TRY(napi_set_named_property(env, object, methods[i].name, function));
  }
  return napi_set_named_property(env, exports, name, object);
}

napi_status actx_throw(napi_env env, const char* code, const char* message) {
  ACTX_TRY(napi_throw_error(env, code, message));
  return napi_pending_exception;
}

napi_status actx_throw_range(napi_env env, const char* message) {
  ACTX_TRY(napi_throw_range_error(env, "ERR_OUT_OF_RANGE", message));
  return napi_pending_exception;
}

napi_status actx_throw_no_memory(napi_env env) {
  return actx_throw(env, "ERR_MEMORY_ALLOCATION_FAILED", "actx could not allocate memory");
}

static const char* describe_wrong_type(napi_status status) {
  switch (status) {
    case napi_object_expected:
      return "An argument must be an object";
    case napi_function_expected:
      return "An argument must be a function";
    case napi_string_expected:
      return "An argument must be a string";
    case napi_number_expected:
      return "An argument must be a number";
    case napi_boolean_expected:
      return "An argument must be a boolean";
    case napi_array_expected:
      return "An argument must be an array";
    case napi_invalid_arg:
      return "An argument has the wrong type";
    default:
      return NULL;
  }
}

void actx_throw_status(napi_env env, napi_status status) {
  bool pending = false;
  if (napi_is_exception_pending(env, &pending) != napi_ok || pending) return;
  const char* wrong_type = describe_wrong_type(status);
  // Throwing fails only while the thread is stopping, when nobody is left to tell.
  if (wrong_type != NULL) {
    (void)napi_throw_type_error(env, "ERR_INVALID_ARG_TYPE", wrong_type);
  } else {
    (void)napi_throw_error(env, "ERR_ACTX_NATIVE", "A Node-API call failed inside actx");
  }
}

napi_status actx_expect(napi_env env, napi_value value, napi_valuetype type) {
  napi_valuetype actual;
  ACTX_TRY(napi_typeof(env, value, &actual));
  if (actual == type || actual == napi_function) return napi_ok;
  return type == napi_function ? napi_function_expected : napi_object_expected;
}

napi_status actx_call_from_loop(napi_env env, napi_ref function, size_t argc,
                                const napi_value* argv) {
  napi_value callee;
  napi_value global;
  ACTX_TRY(napi_get_reference_value(env, function, &callee));
  ACTX_TRY(napi_get_global(env, &global));
  napi_status status = napi_make_callback(env, NULL, global, callee, argc, argv, NULL);
  if (status != napi_ok) ACTX_TRY(actx_report_uncaught(env));
  return status;
}

napi_status actx_report_uncaught(napi_env env) {
  bool threw = false;
  ACTX_TRY(napi_is_exception_pending(env, &threw));
  if (!threw) return napi_ok;
  napi_value error;
  ACTX_TRY(napi_get_and_clear_last_exception(env, &error));
  return napi_fatal_exception(env, error);
}

napi_status actx_set_reference(napi_env env, napi_ref* ref, napi_value value) {
  napi_ref old = *ref;
  napi_ref fresh = NULL;
  if (value != NULL) ACTX_TRY(napi_create_reference(env, value, 1, &fresh));
  *ref = fresh;
  return old == NULL ? napi_ok : napi_delete_reference(env, old);
}

void actx_drop_reference(napi_env env, napi_ref* ref) {
  (void)actx_set_reference(env, ref, NULL);
}
