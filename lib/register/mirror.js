'use strict';

const builtin = require('../builtin').asyncHooks;
const { AsyncLocalStorage } = require('../store/storage');

const { enterWith, disable } = builtin.AsyncLocalStorage.prototype;

/** @type {WeakSet<object>} */
const mirrored = new WeakSet();

/**
 * Makes one of our storages also keep its store where Node's would, for an addon to read.
 * @param {unknown} candidate is left alone if it is anything else
 */
function mirrorInNodeFrame(candidate) {
  if (!(candidate instanceof AsyncLocalStorage) || mirrored.has(candidate)) return;
  mirrored.add(candidate);
  const storage = candidate;
  // Node's methods use `this` as a key and no more.
  const update = () => enterWith.call(storage, AsyncLocalStorage.prototype.getStore.call(storage));
  const own = {
    run: storage.run.bind(storage),
    enterWith: storage.enterWith.bind(storage),
    withScope: storage.withScope.bind(storage),
    disable: storage.disable.bind(storage),
  };

  storage.run = (store, callback, ...args) => {
    if (typeof callback !== 'function') return own.run(store, callback);
    try {
      return own.run(store, () => {
        update();
        return Reflect.apply(callback, null, args);
      });
    } finally {
      update();
    }
  };
  storage.enterWith = (store) => {
    own.enterWith(store);
    update();
  };
  storage.withScope = (store) => {
    const scope = own.withScope(store);
    const dispose = scope.dispose.bind(scope);
    scope.dispose = () => {
      dispose();
      update();
    };
    update();
    return scope;
  };
  storage.disable = () => {
    own.disable();
    disable.call(storage);
  };
  update();
}

module.exports = { mirrorInNodeFrame };
