'use strict';
// `node --require actx/register` puts actx behind Node's two modules, for this thread.

const { syncBuiltinESMExports } = require('node:module');
const asyncHooks = require('./async_hooks');
const builtin = require('./builtin');
const diagnosticsChannel = require('./diagnostics_channel');
const { serveSlotReaders } = require('./register/slot-readers');
const { preloadInWorkers } = require('./register/workers');
const { shared } = require('./shared');
const { keepContextForRequests } = require('./store/slot');

/**
 * Changes the module's own object, which `require`, `process.getBuiltinModule` and Node core share.
 * @param {object} target
 * @param {object} replacements
 */
function replaceExports(target, replacements) {
  for (const [name, value] of Object.entries(replacements)) {
    // Some are getters, which ignore an assignment.
    Object.defineProperty(target, name, {
      value,
      writable: true,
      enumerable: true,
      configurable: true,
    });
  }
}

// The first copy of actx to be registered stays, since programs may already hold its classes.
shared('register.1', () => {
  replaceExports(require('node:async_hooks'), asyncHooks);
  replaceExports(require('node:diagnostics_channel'), diagnosticsChannel);
  // Node's storage keeps its stores either on each resource or in V8's slot.
  if ('_propagate' in builtin.asyncHooks.AsyncLocalStorage.prototype) keepContextForRequests();
  else serveSlotReaders();
  preloadInWorkers(__filename, module.isPreloading);
  syncBuiltinESMExports();
});
