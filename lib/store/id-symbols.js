'use strict';
// The symbols under which Node keeps a resource's or a promise's async ids.

const { AsyncResource } = require('../builtin').asyncHooks;
const { unsupportedNode } = require('../errors');

/**
 * Finds the symbol that a getter reads, without making a resource that hooks would hear of.
 * @param {() => unknown} getter
 */
function symbolReadBy(getter) {
  const symbol = getter.call(new Proxy({}, { get: (_, key) => key }));
  if (typeof symbol !== 'symbol') throw unsupportedNode('async ids are kept under symbols');
  return symbol;
}

module.exports = {
  kAsyncId: symbolReadBy(AsyncResource.prototype.asyncId),
  kTriggerId: symbolReadBy(AsyncResource.prototype.triggerAsyncId),
};
