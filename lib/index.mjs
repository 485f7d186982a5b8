// The same objects as `require('actx')` gives.

import { createRequire } from 'node:module';

// Importing a CommonJS file would first start Node's lexer, which takes as long as loading actx.
const actx = createRequire(import.meta.url)('./index.js');

export default actx;

export const {
  AsyncLocalStorage,
  AsyncResource,
  BoundedChannel,
  Channel,
  asyncWrapProviders,
  bindEmitter,
  boundedChannel,
  channel,
  createHook,
  createTracker,
  executionAsyncId,
  executionAsyncResource,
  hasSubscribers,
  includeDir,
  labelRequests,
  listChannels,
  observe,
  subscribe,
  tracingChannel,
  triggerAsyncId,
  unsubscribe,
  watchLoop,
} = actx;
