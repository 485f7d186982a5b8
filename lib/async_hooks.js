'use strict';

const { asyncWrapProviders } = require('./builtin').asyncHooks;
const { AsyncResource } = require('./store/resource');
const { AsyncLocalStorage } = require('./store/storage');
const { executionAsyncId, executionAsyncResource, triggerAsyncId } = require('./tracker/execution');
const { createHook } = require('./tracker/hook');

module.exports = {
  AsyncLocalStorage,
  AsyncResource,
  asyncWrapProviders,
  createHook,
  executionAsyncId,
  executionAsyncResource,
  triggerAsyncId,
};

// Observers on other threads hear every thread that has loaded actx.
require('./channel/port').followTargets();
