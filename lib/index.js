'use strict';

const path = require('node:path');
const native = require('./native');
const { AsyncResource } = require('./store/resource');
const { labelRequests } = require('./store/storage');

const includeDir = path.join(__dirname, '..', 'src', 'include');

// What few programs use is loaded when it is first called.
/** @type {(file: string, name: string) => (...args: unknown[]) => unknown} */
const lazy =
  (file, name) =>
  (...args) =>
    require(file)[name](...args);

const bindEmitter = lazy('./store/bind-emitter', 'bindEmitter');
const createTracker = lazy('./tracker/tracker', 'createTracker');
const listChannels = lazy('./channel/list', 'listChannels');
const observe = lazy('./channel/observe', 'observe');
const watchLoop = lazy('./watch/watch-loop', 'watchLoop');

module.exports = {
  ...require('./async_hooks'),
  ...require('./diagnostics_channel'),
  bindEmitter,
  createTracker,
  includeDir,
  labelRequests,
  listChannels,
  observe,
  watchLoop,
};

// Where actx_open() in actx.h finds the functions for other addons.
Object.defineProperty(module.exports, Symbol.for('actx.entry'), {
  value: native.api.entry(() => new AsyncResource('ACTX_CONTEXT')),
});
