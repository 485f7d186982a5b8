'use strict';
// Where Node keeps its stores in V8's slot, some addons read them from there, in a signal handler or
// an interrupt. They need a Map with the storage as its key, which a frame of ours is not.

const Module = require('node:module');
const builtin = require('../builtin').asyncHooks;

/** These make their own storages, so they are given Node's class. */
const DATADOG = /[\\/]node_modules[\\/](dd-trace|@datadog[\\/]pprof)[\\/]/;
/** This is handed a storage that the program made. */
const SENTRY = /[\\/]node_modules[\\/]@sentry(-internal)?[\\/]node-native-stacktrace[\\/]/;

/** @param {{ registerThread?: Function }} addon */
function mirrorRegisteredStorages(addon) {
  const { registerThread } = addon;
  if (typeof registerThread !== 'function') return;
  addon.registerThread = (/** @type {any[]} */ ...args) => {
    require('./mirror').mirrorInNodeFrame(args[0]?.asyncLocalStorage);
    return registerThread(...args);
  };
}

function serveSlotReaders() {
  const load = Reflect.get(Module, '_load');
  /** @type {(request: string, parent?: Module | null, ...rest: unknown[]) => unknown} */
  const loadForReaders = (request, parent, ...rest) => {
    const loaded = Reflect.apply(load, Module, [request, parent, ...rest]);
    const from = parent?.filename ?? '';
    if (request === 'async_hooks' || request === 'node:async_hooks') {
      if (DATADOG.test(from)) return { ...loaded, AsyncLocalStorage: builtin.AsyncLocalStorage };
    } else if (request.endsWith('.node') && SENTRY.test(from)) {
      mirrorRegisteredStorages(loaded);
    }
    return loaded;
  };
  Reflect.set(Module, '_load', loadForReaders);
}

module.exports = { serveSlotReaders };
