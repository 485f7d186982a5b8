'use strict';
// Performs each kind of statement, both for real and in the model. `run` is an Execution.

const fs = require('node:fs');
const vm = require('node:vm');
const { UNSETTLED } = require('./model');

const THROWN = new Error('Thrown by the generated program');
const vmThen = vm.runInNewContext('(callback) => Promise.resolve().then(callback)');

/** Makes a callback whose second call is its last, and runs `stop` then. */
function twice(callback, stop) {
  let calls = 0;
  return () => callback(++calls === 2 && stop());
}

/** Each calls `callback` later, once unless it is in CALLS_TWICE. */
const SCHEDULERS = {
  then: (callback) => Promise.resolve().then(callback),
  catch: (callback) => Promise.reject(THROWN).then().catch(callback),
  finally: (callback) => Promise.resolve().finally(callback),
  thenable: (callback) => Promise.resolve({ then: (resolve) => resolve(callback()) }),
  shared: (callback, run) => run.sharedPromise().then(callback),
  vm: (callback) => vmThen(callback),
  tick: (callback) => process.nextTick(callback),
  microtask: (callback) => queueMicrotask(callback),
  immediate: (callback) => setImmediate(callback),
  timeout: (callback) => setTimeout(callback),
  fs: (callback) => fs.stat(__filename, callback),
  interval(callback) {
    const interval = setInterval(twice(callback, () => clearInterval(interval)));
  },
  port(callback) {
    const { port1, port2 } = new MessageChannel();
    port1.on(
      'message',
      twice(callback, () => port1.close()),
    );
    port2.postMessage(1);
    port2.postMessage(2);
  },
};
const CALLS_TWICE = ['interval', 'port'];

const AWAITED = {
  value: () => 0,
  promise: () => Promise.resolve().then(),
  thenable: () => ({ then: (resolve) => resolve() }),
  tick: () => new Promise(process.nextTick),
  rejection: () => Promise.reject(THROWN),
};

function catching(callback) {
  try {
    callback();
  } catch (error) {
    if (error !== THROWN) throw error;
  }
}

/** Runs `body` with these entries in the model, which the real call has just made. */
function inEntries(run, entries, body) {
  const undo = entries.map(([storage, value]) => run.model.enter(storage, value));
  try {
    return body();
  } finally {
    undo.reverse().forEach((leave) => leave());
  }
}

/** Like run.pending(), for a body that may throw. */
function bodyLater(run, body, calls) {
  return run.pending(() => catching(() => run.perform(body)), calls);
}

const CAPTURES = {
  resource(api) {
    const resource = new api.AsyncResource('Generated');
    return (callback) => resource.runInAsyncScope(callback);
  },
  bind: (api) => api.AsyncLocalStorage.bind((callback) => callback()),
  snapshot: (api) => api.AsyncLocalStorage.snapshot(),
};

const CHANNEL_CALLS = {
  publish: (run, tracing, body) =>
    tracing.error.publish({ react: () => catching(() => run.perform(body)) }),
  runStores: (run, tracing, body) => tracing.start.runStores({}, inBoundStores, null, run, body),
  traceSync: (run, tracing, body) => tracing.traceSync(inBoundStores, {}, null, run, body),
  tracePromise(run, tracing, body) {
    const traced = () => Promise.resolve(inBoundStores(run, body));
    tracing.tracePromise(traced, {}).then(bodyLater(run, [{ op: 'read' }]));
  },
  traceCallback(run, tracing, body) {
    const traced = (callback) =>
      inEntries(run, run.takeBoundEntries(), () => process.nextTick(run.pending(() => callback())));
    tracing.traceCallback(traced, 0, {}, null, () => catching(() => run.perform(body)));
  },
};

function inBoundStores(run, body) {
  inEntries(run, run.takeBoundEntries(), () => run.perform(body));
}

module.exports = {
  read: (run) => run.check(),
  throw() {
    throw THROWN;
  },
  try: (run, { body }) => catching(() => run.perform(body)),

  run(run, { storage: index, body }) {
    const [storage, value] = [run.storages[index], run.newValue()];
    storage.run(value, inEntries, run, [[storage, value]], () => run.perform(body));
  },

  exit(run, { storage: index, body }) {
    const storage = run.storages[index];
    if (!run.isSettled(storage, 'exit')) return run.perform(body);
    storage.exit(inEntries, run, [[storage, undefined]], () => run.perform(body));
  },

  enterWith(run, { storage: index }) {
    const [storage, value] = [run.storages[index], run.newValue()];
    if (!run.isSettled(storage, 'enterWith')) return;
    storage.enterWith(value);
    run.model.enter(storage, value);
  },

  withScope(run, { storage: index, body }) {
    const [storage, value] = [run.storages[index], run.newValue()];
    if (!run.isSettled(storage, 'withScope')) return run.perform(body);
    const scope = storage.withScope(value);
    try {
      inEntries(run, [[storage, value]], () => run.perform(body));
    } finally {
      scope[Symbol.dispose]();
    }
  },

  async scopeAcrossAwait(run, { storage: index, body }) {
    const [storage, value] = [run.storages[index], run.newValue()];
    if (!run.isSettled(storage, 'withScope')) return;
    const [scope, leave] = [storage.withScope(value), run.model.enter(storage, value)];
    const rest = run.pending(() => {
      catching(() => run.perform(body));
      scope.dispose();
      leave();
      run.check();
    });
    rest(await 0);
  },

  disable: (run, { storage: index }) => run.disable(index),

  later(run, { via, body }) {
    SCHEDULERS[via](bodyLater(run, body, CALLS_TWICE.includes(via) ? 2 : 1), run);
  },

  async async(run, { before, awaited, after }) {
    catching(() => run.perform(before));
    const rest = bodyLater(run, after);
    try {
      await AWAITED[awaited]();
    } catch {
      // The rest runs either way.
    }
    rest();
  },

  capture(run, { side, register, kind }) {
    run.registers[register] = {
      real: CAPTURES[kind](run.apis[side]),
      model: run.model.capture(),
      depth: 0,
    };
  },

  callCaptured(run, { register, body }) {
    const captured = run.registers[register];
    if (captured === undefined) return run.perform(body);
    const inside = () => {
      if (captured.depth > 1 && !run.builtinUsesFrames) unsettleBuiltins(run);
      run.perform(body);
    };
    captured.depth++;
    try {
      captured.real(() => captured.model(inside));
    } finally {
      captured.depth--;
    }
  },

  toggleHook: (run, { side, kind }) => run.toggleHook(side, kind),
  toggleBinding: (run, { side, storage }) => run.toggleBinding(side, run.storages[storage]),
  channel: (run, { side, call, body }) => CHANNEL_CALLS[call](run, run.tracing[side], body),

  /** The error carries what the process's listener is to do, whichever of the two that is. */
  unhandled(run, { via, listener }) {
    const fail = run.pending(() => {
      if (!run.builtinUsesFrames) unsettleBuiltins(run);
      throw Object.assign(new Error('Unhandled'), { react: bodyLater(run, listener) });
    });
    SCHEDULERS[CALLS_TWICE.includes(via) ? 'tick' : via](fail, run);
  },
};

function unsettleBuiltins(run) {
  for (const storage of run.storages.filter(run.isBuiltin)) run.model.enter(storage, UNSETTLED);
}
