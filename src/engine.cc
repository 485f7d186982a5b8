// The only file that includes V8's headers, and the only one that looks at V8's version.

#include <napi.h>
#include <node.h>
#include <v8.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "engine.h"

struct actx_engine {
  v8::Isolate* isolate;
  node::Environment* environment;
  v8::Global<v8::Context> context;
  v8::Global<v8::Function> after_microtasks;
  v8::Global<v8::Function> on_rejected;
  v8::Global<v8::Function> on_handled;
  Napi::Env env;
};

namespace {

using WeakHandle = v8::Global<v8::Value>;
static_assert(sizeof(WeakHandle) == sizeof(actx_weak), "a weak handle is one pointer");
static_assert(sizeof(v8::Local<v8::Value>) == sizeof(void*), "a napi_value is a Local");

// V8's rejection callback takes no data, and a thread has one isolate.
thread_local actx_engine* rejection_engine = nullptr;

// Nor do its callbacks around calls.
thread_local actx_call_listener* call_listeners = nullptr;

template <typename T = v8::Value>
v8::Local<T> ToLocal(napi_value value) {
  v8::Local<T> local;
  std::memcpy(static_cast<void*>(&local), &value, sizeof(local));
  return local;
}

napi_value ToNapi(v8::Local<v8::Value> local) {
  return reinterpret_cast<napi_value>(*local);
}

napi_value ToNapi(v8::MaybeLocal<v8::Value> maybe) {
  return ToNapi(maybe.FromMaybe(v8::Local<v8::Value>()));
}

WeakHandle* Handle(actx_weak* weak) {
  return reinterpret_cast<WeakHandle*>(weak);
}

// V8 is in the middle of its own work here, and has nowhere to send an exception.
void CallQuietly(actx_engine* engine, v8::Local<v8::Function> function,
                 v8::Local<v8::Value> argument) {
  if (engine->isolate->IsExecutionTerminating()) return;
  v8::TryCatch caught(engine->isolate);
  v8::Local<v8::Context> context = engine->context.Get(engine->isolate);
  if (function->Call(context, context->Global(), 1, &argument).IsEmpty() &&
      caught.HasTerminated()) {
    caught.ReThrow();
  }
}

void OnMicrotasksDone(v8::Isolate* isolate, void* data) {
  auto* engine = static_cast<actx_engine*>(data);
  if (engine->after_microtasks.IsEmpty()) return;
  Napi::HandleScope scope(engine->env);
  v8::Local<v8::Function> function = engine->after_microtasks.Get(isolate);
  engine->after_microtasks.Reset();
  CallQuietly(engine, function, v8::Undefined(isolate));
}

void OnRejection(v8::PromiseRejectMessage message) {
  actx_engine* engine = rejection_engine;
  v8::HandleScope scope(engine->isolate);
  if (message.GetEvent() == v8::kPromiseHandlerAddedAfterReject) {
    CallQuietly(engine, engine->on_handled.Get(engine->isolate), message.GetPromise());
  }
  node::PromiseRejectCallback(message);
  if (message.GetEvent() == v8::kPromiseRejectWithNoHandler) {
    CallQuietly(engine, engine->on_rejected.Get(engine->isolate), message.GetPromise());
  }
}

template <size_t kSize>
void CopyText(v8::Isolate* isolate, v8::Local<v8::String> text, char (&out)[kSize]) {
  out[0] = '\0';
  if (text.IsEmpty()) return;
#if V8_MAJOR_VERSION >= 13
  size_t length =
      text->WriteUtf8V2(isolate, out, kSize - 1, v8::String::WriteFlags::kReplaceInvalidUtf8);
#else
  int length = text->WriteUtf8(isolate, out, kSize - 1, nullptr,
                               v8::String::REPLACE_INVALID_UTF8 | v8::String::NO_NULL_TERMINATION);
#endif
  out[length] = '\0';
}

// Runs after Node's own listener, which has called the 'uncaughtException' handlers.
void OnUncaughtError(v8::Local<v8::Message>, v8::Local<v8::Value>) {
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  if (isolate->IsExecutionTerminating()) return;
  // Code that is still on the stack goes on in its context, unless it only runs the microtasks.
  v8::Local<v8::StackTrace> stack = v8::StackTrace::CurrentStackTrace(isolate, 1);
  if (stack->GetFrameCount() > 0) {
    char file[ACTX_STACK_FILE_MAX];
    CopyText(isolate, stack->GetFrame(isolate, 0)->GetScriptName(), file);
    if (std::strcmp(file, "node:internal/process/task_queues") != 0) return;
  }
#if V8_MAJOR_VERSION >= 14
  isolate->SetContinuationPreservedEmbedderDataV2(v8::Undefined(isolate));
#elif V8_MAJOR_VERSION >= 12
  isolate->SetContinuationPreservedEmbedderData(v8::Undefined(isolate));
#endif
}

void OnCollected(v8::Isolate*, v8::GCType type, v8::GCCallbackFlags, void* data) {
  auto* listener = static_cast<actx_gc_listener*>(data);
  listener->on_gc(listener, type == v8::kGCTypeMarkSweepCompact);
}

void OnCallEntered(v8::Isolate*) {
  for (auto* each = call_listeners; each != nullptr; each = each->next) each->on_enter(each);
}

void OnCallCompleted(v8::Isolate*) {
  for (auto* each = call_listeners; each != nullptr; each = each->next) each->on_return(each);
}

void OnCheckpoint(v8::Isolate*, void*) {
  for (auto* each = call_listeners; each != nullptr; each = each->next) {
    each->on_microtasks_done(each);
  }
}

void ThrowCoded(v8::Isolate* isolate, v8::Local<v8::Value> error, v8::Local<v8::String> code) {
  v8::Local<v8::String> key = v8::String::NewFromUtf8Literal(isolate, "code");
  if (error.As<v8::Object>()
          ->CreateDataProperty(isolate->GetCurrentContext(), key, code)
          .IsJust()) {
    isolate->ThrowException(error);
  }
}

void CallFast(const v8::FunctionCallbackInfo<v8::Value>& info) {
  v8::Isolate* isolate = info.GetIsolate();
  if (!info[0]->IsObject() || !info[1]->IsNumber()) {
    auto message = v8::String::NewFromUtf8Literal(isolate, "Expected an object and a number");
    ThrowCoded(isolate, v8::Exception::TypeError(message),
               v8::String::NewFromUtf8Literal(isolate, "ERR_INVALID_ARG_TYPE"));
    return;
  }
#if V8_MAJOR_VERSION >= 14
  void* data = info.Data().As<v8::External>()->Value(v8::kExternalPointerTypeTagDefault);
#else
  void* data = info.Data().As<v8::External>()->Value();
#endif
  auto* callback = static_cast<actx_fast_callback*>(data);
  if (!callback->run(callback, ToNapi(info[0]), info[1].As<v8::Number>()->Value())) {
    auto message = v8::String::NewFromUtf8Literal(isolate, "actx could not allocate memory");
    ThrowCoded(isolate, v8::Exception::Error(message),
               v8::String::NewFromUtf8Literal(isolate, "ERR_MEMORY_ALLOCATION_FAILED"));
  }
}

v8::MicrotaskQueue* Microtasks(actx_engine* engine) {
  v8::HandleScope scope(engine->isolate);
  return engine->context.Get(engine->isolate)->GetMicrotaskQueue();
}

}  // namespace

actx_engine* actx_engine_new(napi_env env) {
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  v8::Local<v8::Context> context = isolate->GetCurrentContext();
  return new (std::nothrow) actx_engine{
      isolate, node::GetCurrentEnvironment(context), {isolate, context}, {}, {}, {}, env};
}

void actx_engine_stop(actx_engine* engine) {
  Microtasks(engine)->RemoveMicrotasksCompletedCallback(OnMicrotasksDone, engine);
  engine->isolate->RemoveMessageListeners(OnUncaughtError);
  if (rejection_engine == engine) {
    engine->isolate->SetPromiseRejectCallback(node::PromiseRejectCallback);
    rejection_engine = nullptr;
  }
}

void actx_engine_free(actx_engine* engine) {
  delete engine;
}

napi_value actx_engine_extras(actx_engine* engine) {
  return ToNapi(engine->context.Get(engine->isolate)->GetExtrasBindingObject().As<v8::Value>());
}

napi_value actx_engine_slot(actx_engine* engine) {
#if V8_MAJOR_VERSION >= 14
  v8::Local<v8::Data> data = engine->isolate->GetContinuationPreservedEmbedderDataV2();
  return data->IsValue() ? ToNapi(data.As<v8::Value>()) : engine->env.Undefined();
#elif V8_MAJOR_VERSION >= 12
  return ToNapi(engine->isolate->GetContinuationPreservedEmbedderData());
#else
  return ToNapi(engine->context.Get(engine->isolate)->GetContinuationPreservedEmbedderData());
#endif
}

void actx_engine_clear_slot_after_errors(actx_engine* engine) {
  engine->isolate->RemoveMessageListeners(OnUncaughtError);
  engine->isolate->AddMessageListener(OnUncaughtError);
}

void actx_engine_enqueue_microtask(actx_engine* engine, napi_value function) {
  Microtasks(engine)->EnqueueMicrotask(engine->isolate, ToLocal<v8::Function>(function));
}

void actx_engine_after_microtasks(actx_engine* engine, napi_value function) {
  engine->after_microtasks.Reset(engine->isolate, ToLocal<v8::Function>(function));
  // V8 ignores a callback that it already has.
  Microtasks(engine)->AddMicrotasksCompletedCallback(OnMicrotasksDone, engine);
}

void actx_engine_on_rejection(actx_engine* engine, napi_value rejected, napi_value handled) {
  engine->on_rejected.Reset(engine->isolate, ToLocal<v8::Function>(rejected));
  engine->on_handled.Reset(engine->isolate, ToLocal<v8::Function>(handled));
  rejection_engine = engine;
  engine->isolate->SetPromiseRejectCallback(OnRejection);
}

napi_value actx_engine_fast_function(actx_engine* engine, actx_fast_callback* callback) {
#if V8_MAJOR_VERSION >= 14
  auto data = v8::External::New(engine->isolate, callback, v8::kExternalPointerTypeTagDefault);
#else
  auto data = v8::External::New(engine->isolate, callback);
#endif
  v8::Local<v8::Function> function;
  bool made =
      v8::Function::New(engine->context.Get(engine->isolate), CallFast, data).ToLocal(&function);
  return made ? ToNapi(function.As<v8::Value>()) : nullptr;
}

napi_value actx_engine_array(actx_engine* engine, napi_value* items, size_t count) {
  std::replace(items, items + count, napi_value{},
               ToNapi(v8::Undefined(engine->isolate).As<v8::Value>()));
  auto* locals = reinterpret_cast<v8::Local<v8::Value>*>(items);
  return ToNapi(v8::Array::New(engine->isolate, locals, count).As<v8::Value>());
}

void actx_weak_set(actx_engine* engine, actx_weak* weak, napi_value object) {
  (new (weak) WeakHandle(engine->isolate, ToLocal(object)))->SetWeak();
}

napi_value actx_weak_get(actx_engine* engine, actx_weak* weak) {
  return ToNapi(Handle(weak)->Get(engine->isolate));
}

void actx_weak_move(actx_weak* to, actx_weak* from) {
  new (to) WeakHandle(std::move(*Handle(from)));
}

void actx_weak_clear(actx_weak* weak) {
  Handle(weak)->Reset();
}

void actx_engine_add_gc_listener(actx_engine* engine, actx_gc_listener* listener) {
  engine->isolate->AddGCEpilogueCallback(OnCollected, listener);
}

void actx_engine_remove_gc_listener(actx_engine* engine, actx_gc_listener* listener) {
  engine->isolate->RemoveGCEpilogueCallback(OnCollected, listener);
}

void actx_engine_add_call_listener(actx_engine* engine, actx_call_listener* listener) {
  listener->next = call_listeners;
  call_listeners = listener;
  // V8 ignores a callback that it already has.
  engine->isolate->AddBeforeCallEnteredCallback(OnCallEntered);
  engine->isolate->AddCallCompletedCallback(OnCallCompleted);
  Microtasks(engine)->AddMicrotasksCompletedCallback(OnCheckpoint, nullptr);
}

void actx_engine_remove_call_listener(actx_engine* engine, actx_call_listener* listener) {
  actx_call_listener** link = &call_listeners;
  while (*link != listener) link = &(*link)->next;
  *link = listener->next;
  if (call_listeners != nullptr) return;
  engine->isolate->RemoveBeforeCallEnteredCallback(OnCallEntered);
  engine->isolate->RemoveCallCompletedCallback(OnCallCompleted);
  Microtasks(engine)->RemoveMicrotasksCompletedCallback(OnCheckpoint, nullptr);
}

void actx_engine_interrupt(actx_engine* engine, actx_engine_cb callback, void* data) {
  node::RequestInterrupt(engine->environment, callback, data);
}

napi_value actx_engine_peek(actx_engine* engine, napi_value object, const char* name) {
  v8::Local<v8::Value> value = ToLocal(object);
  if (value.IsEmpty() || !value->IsObject() || value->IsProxy()) return nullptr;
  v8::Local<v8::Context> context = engine->context.Get(engine->isolate);
  v8::Local<v8::Object> holder = value.As<v8::Object>();
  v8::Local<v8::String> key;
  if (!v8::String::NewFromUtf8(engine->isolate, name, v8::NewStringType::kInternalized)
           .ToLocal(&key) ||
      !holder->HasRealNamedProperty(context, key).FromMaybe(false) ||
      holder->HasRealNamedCallbackProperty(context, key).FromMaybe(true)) {
    return nullptr;
  }
  return ToNapi(holder->GetRealNamedProperty(context, key));
}

napi_value actx_engine_peek_map(actx_engine* engine, napi_value map, napi_value key) {
  v8::Local<v8::Value> value = ToLocal(map);
  if (value.IsEmpty() || !value->IsMap()) return nullptr;
  // Map::Get would enter JavaScript.
  v8::Local<v8::Context> context = engine->context.Get(engine->isolate);
  v8::Context::Scope entered(context);
  v8::Local<v8::Array> entries = value.As<v8::Map>()->AsArray();
  for (uint32_t i = 0; i < entries->Length(); i += 2) {
    if (actx_engine_is_same(ToNapi(entries->Get(context, i)), key)) {
      return ToNapi(entries->Get(context, i + 1));
    }
  }
  return nullptr;
}

bool actx_engine_is_same(napi_value a, napi_value b) {
  return ToLocal(a) == ToLocal(b);
}

void actx_engine_walk_stack(actx_engine* engine, int limit, actx_stack_visitor visit, void* data) {
  v8::Isolate* isolate = engine->isolate;
  v8::HandleScope scope(isolate);
  v8::Local<v8::StackTrace> stack = v8::StackTrace::CurrentStackTrace(isolate, limit);
  char function[ACTX_STACK_NAME_MAX];
  char file[ACTX_STACK_FILE_MAX];
  for (int i = 0; i < stack->GetFrameCount(); i++) {
    v8::Local<v8::StackFrame> frame = stack->GetFrame(isolate, i);
    CopyText(isolate, frame->GetFunctionName(), function);
    CopyText(isolate, frame->GetScriptName(), file);
    actx_stack_frame plain = {function, file, frame->GetLineNumber(), frame->GetColumn()};
    visit(&plain, data);
  }
}

uint8_t* actx_engine_serialize(actx_engine* engine, napi_value value, size_t* size,
                               bool* terminated) {
  v8::TryCatch caught(engine->isolate);
  v8::ValueSerializer serializer(engine->isolate);
  serializer.WriteHeader();
  if (serializer.WriteValue(engine->context.Get(engine->isolate), ToLocal(value)).IsNothing()) {
    *terminated = caught.HasTerminated();
    if (*terminated) caught.ReThrow();
    return nullptr;
  }
  auto [bytes, length] = serializer.Release();
  *size = length;
  return bytes;
}

napi_value actx_engine_deserialize(actx_engine* engine, const uint8_t* bytes, size_t size) {
  v8::TryCatch caught(engine->isolate);
  v8::Local<v8::Context> context = engine->context.Get(engine->isolate);
  v8::ValueDeserializer deserializer(engine->isolate, bytes, size);
  napi_value value = nullptr;
  if (deserializer.ReadHeader(context).FromMaybe(false)) {
    value = ToNapi(deserializer.ReadValue(context));
  }
  if (caught.HasTerminated()) caught.ReThrow();
  return value;
}
