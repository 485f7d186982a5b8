#include "base/origin.h"

#include <string.h>

#include "base/js.h"

static bool starts_with(const char* text, const char* prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

actx_origin actx_origin_of(const actx_thread* thread, const actx_stack_frame* frame) {
  if (starts_with(frame->file, "node:")) return ACTX_FROM_NODE;
  return starts_with(frame->file, thread->own_folder) ? ACTX_FROM_ACTX : ACTX_FROM_PROGRAM;
}

// setOwnFolder(path)
static napi_status set_own_folder(actx_call* call) {
  actx_thread* thread = ((actx_part*)call->state)->thread;
  return napi_get_value_string_utf8(call->env, call->args[0], thread->own_folder,
                                    sizeof(thread->own_folder), NULL);
}

napi_status actx_origin_init(actx_thread* thread, napi_value exports) {
  static const actx_method methods[] = {{"setOwnFolder", set_own_folder}};
  actx_part* part = actx_thread_add_part(thread, sizeof(*part), NULL, NULL);
  if (part == NULL) return actx_throw_no_memory(thread->env);
  return actx_export(part, exports, "origin", methods, ACTX_COUNT(methods));
}
