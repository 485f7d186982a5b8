#include "tracker/handles.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/array.h"
#include "tracker/fields.h"

enum { ADDRESS_MAX = 128, DETAIL_MAX = 4096 };

typedef int (*address_getter)(int, struct sockaddr*, socklen_t*);

static int get_own(int socket, struct sockaddr* address, socklen_t* size) {
  return getsockname(socket, address, size);
}

static int get_peer(int socket, struct sockaddr* address, socklen_t* size) {
  return getpeername(socket, address, size);
}

// Leaves `out` empty if the descriptor has no such address.
static void format_address(int socket, address_getter get, char out[ADDRESS_MAX]) {
  union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
  } address;
  memset(&address, 0, sizeof(address));
  socklen_t size = sizeof(address);
  char host[INET6_ADDRSTRLEN];
  out[0] = '\0';
  if (get(socket, &address.any, &size) != 0) return;
  if (address.any.sa_family == AF_UNIX) {
    const char* path = address.local.sun_path;
    int abstract = path[0] == '\0' && path[1] != '\0';
    (void)snprintf(out, ADDRESS_MAX, "%s%.*s", abstract ? "@" : "",
                   (int)sizeof(address.local.sun_path) - abstract, path + abstract);
  } else if (uv_ip_name(&address.any, host, sizeof(host)) == 0) {
    bool is_v4 = address.any.sa_family == AF_INET;
    (void)snprintf(out, ADDRESS_MAX, is_v4 ? "%s:%d" : "[%s]:%d", host,
                   ntohs(is_v4 ? address.v4.sin_port : address.v6.sin6_port));
  }
}

static void describe_descriptor(int descriptor, char detail[DETAIL_MAX]) {
  char own[ADDRESS_MAX];
  char peer[ADDRESS_MAX];
  format_address(descriptor, get_own, own);
  format_address(descriptor, get_peer, peer);
  if (own[0] == '\0' && peer[0] == '\0') {
    (void)snprintf(detail, DETAIL_MAX, "fd %d", descriptor);
  } else {
    const char* arrow = own[0] != '\0' && peer[0] != '\0' ? " -> " : "";
    (void)snprintf(detail, DETAIL_MAX, "%s%s%s", own, arrow, peer);
  }
}

// Returns the handle's key.
static int describe(uv_handle_t* handle, char detail[DETAIL_MAX]) {
  size_t size = DETAIL_MAX;
  int key = -1;
  detail[0] = '\0';
  // The path is left empty if it is too long or nothing is being watched.
  if (handle->type == UV_FS_EVENT) {
    (void)uv_fs_event_getpath((uv_fs_event_t*)handle, detail, &size);
  } else if (handle->type == UV_FS_POLL) {
    (void)uv_fs_poll_getpath((uv_fs_poll_t*)handle, detail, &size);
  } else if (handle->type == UV_SIGNAL) {
    (void)snprintf(detail, DETAIL_MAX, "signal %d", ((uv_signal_t*)handle)->signum);
  } else if (handle->type == UV_PROCESS) {
    key = uv_process_get_pid((uv_process_t*)handle);
    (void)snprintf(detail, DETAIL_MAX, "pid %d", key);
  } else if (uv_fileno(handle, &key) == 0) {
    describe_descriptor(key, detail);
  }
  return key;
}

static bool is_listening(int descriptor) {
  int listening = 0;
  socklen_t size = sizeof(listening);
  return getsockopt(descriptor, SOL_SOCKET, SO_ACCEPTCONN, &listening, &size) == 0 && listening;
}

typedef struct {
  uv_handle_t** handles;
  size_t count;
  size_t capacity;
  bool out_of_memory;
} handle_list;

static void on_handle(uv_handle_t* handle, void* data) {
  handle_list* list = data;
  uv_handle_t** grown =
      actx_array_reserve(list->handles, &list->capacity, list->count + 1, sizeof(uv_handle_t*));
  if (grown == NULL) {
    list->out_of_memory = true;
    return;
  }
  list->handles = grown;
  grown[list->count++] = handle;
}

static napi_status add_row(actx_call* call, uv_handle_t* handle) {
  char detail[DETAIL_MAX];
  int key = describe(handle, detail);
  bool is_stream = handle->type == UV_TCP || handle->type == UV_NAMED_PIPE;
  actx_field fields[] = {
      {"kind", 0, uv_handle_type_name(handle->type)},
      {"key", key, NULL},
      {"holdsLoop", uv_is_active(handle) && uv_has_ref(handle), NULL},
      {"closing", uv_is_closing(handle), NULL},
      {"listening", is_stream && is_listening(key), NULL},
      {"detail", 0, detail},
  };
  napi_value row;
  ACTX_TRY(actx_fields_object(call->env, fields, ACTX_COUNT(fields), &row));
  return actx_fields_append(call->env, call->result, row);
}

napi_status actx_handles_list(actx_call* call) {
  ACTX_TRY(napi_create_array(call->env, &call->result));
  // A handle's memory lasts until the loop next runs, so they can be read after the walk.
  handle_list list = {0};
  uv_walk(((actx_part*)call->state)->thread->loop, on_handle, &list);
  napi_status status = list.out_of_memory ? actx_throw_no_memory(call->env) : napi_ok;
  for (size_t i = 0; i < list.count && status == napi_ok; i++) {
    status = add_row(call, list.handles[i]);
  }
  free(list.handles);
  return status;
}
