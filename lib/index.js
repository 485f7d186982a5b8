'use strict';

const path = require('node:path');
const native = require('./native');

exports.includeDir = path.join(__dirname, '..', 'src', 'include');

// A file is loaded when one of its exports is first read, so a program pays only for what it uses.
const NAMES_BY_FILE = {
  './store/storage': ['AsyncLocalStorage', 'labelRequests'],
  './store/resource': ['AsyncResource'],
  './async_hooks': [
    'asyncWrapProviders',
    'createHook',
    'executionAsyncId',
    'executionAsyncResource',
    'triggerAsyncId',
  ],
  './diagnostics_channel': [
    'BoundedChannel',
    'Channel',
    'boundedChannel',
    'channel',
    'hasSubscribers',
    'subscribe',
    'tracingChannel',
    'unsubscribe',
  ],
};

for (const [file, names] of Object.entries(NAMES_BY_FILE)) {
  for (const name of names) {
    /** @param {unknown} value */
    const set = (value) => {
      Object.defineProperty(exports, name, { value, writable: true });
      return value;
    };
    const get = () => set(require(file)[name]);
    Object.defineProperty(exports, name, { get, set, enumerable: true, configurable: true });
  }
}

// `import` reads every export, so these wait until they are called.
/** @type {(file: string, name: string) => (...args: unknown[]) => unknown} */
const onCall =
  (file, name) =>
  (...args) =>
    require(file)[name](...args);

exports.bindEmitter = onCall('./store/bind-emitter', 'bindEmitter');
exports.createTracker = onCall('./tracker/tracker', 'createTracker');
exports.listChannels = onCall('./channel/list', 'listChannels');
exports.observe = onCall('./channel/observe', 'observe');
exports.watchLoop = onCall('./watch/watch-loop', 'watchLoop');

// Where actx_open() in actx.h finds the functions for other addons.
Object.defineProperty(exports, Symbol.for('actx.entry'), {
  value: native.api.entry(() => new (Reflect.get(exports, 'AsyncResource'))('ACTX_CONTEXT')),
});

// Observers on other threads hear every thread that has loaded actx.
require('./channel/port').followTargets();
