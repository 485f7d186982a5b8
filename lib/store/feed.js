'use strict';
// The two sources of events, each shared by the store and the hooks. The *feed* is one built-in
// hook with promise tracking off: Node tells of its timers, sockets and requests in no other way.
// The *promise feed* is one set of V8's promise hooks. Neither costs anything without a listener.

const { createHook } = require('../builtin').asyncHooks;
const { cellCarrier } = require('./slot');

/** @typedef {Record<string, ((...args: any[]) => void) | undefined>} Listener */

class Feed {
  /** @type {{ store?: Listener, hooks?: Listener, doctor?: Listener }} */
  #listeners = {};
  /** @type {(() => void) | undefined} */
  #disconnect;
  #connect;

  /** @param {(listener: Listener) => () => void} connect */
  constructor(connect) {
    this.#connect = connect;
  }

  /**
   * Replaces this role's listener, or removes it.
   * @param {'store' | 'hooks' | 'doctor'} role
   * @param {Listener | undefined} listener
   */
  listen(role, listener) {
    this.#listeners[role] = listener;
    const { store, hooks, doctor } = this.#listeners;
    const merged = merge(merge(store, hooks), doctor);
    // Node tears its machinery down whenever no hook is left, so connect first.
    const disconnect = this.#disconnect;
    this.#disconnect = merged && this.#connect(merged);
    disconnect?.();
  }
}

/**
 * @param {Listener | undefined} outer
 * @param {Listener | undefined} inner hears `before` later than `outer` does, and `after` sooner
 * @returns {Listener | undefined}
 */
function merge(outer, inner) {
  if (outer === undefined || inner === undefined) return outer ?? inner;
  return {
    init: inTurn(outer.init, inner.init),
    before: inTurn(outer.before, inner.before),
    after: inTurn(inner.after, outer.after),
    settled: inTurn(outer.settled, inner.settled),
    destroy: inTurn(outer.destroy, inner.destroy),
  };
}

/** @type {(first: Listener[string], second: Listener[string]) => Listener[string]} */
function inTurn(first, second) {
  if (first === undefined || second === undefined) return first ?? second;
  return (a, b, c, d) => {
    first(a, b, c, d);
    second(a, b, c, d);
  };
}

/**
 * On a Node that cannot leave promises out of one hook, the feed reports them too once anything
 * else has switched Node's promise hooks on. They then stay on.
 */
const nodePromises = { inFeed: false, onEnterFeed: () => {} };

/** @type {import('node:async_hooks').AsyncHook | undefined} */
let currentHook;
/** @type {Listener[string]} The promise feed's `before`. */
let ownBefore;
let promiseConnections = 0;

function promiseHooksInUse() {
  // Only versions without `trackPromises` get here, and they offer no other way to ask.
  const { noDeprecation } = process;
  try {
    if (!noDeprecation) process.noDeprecation = true;
    return Reflect.get(process, 'binding')('async_wrap').getPromiseHooks()[1] !== ownBefore;
  } catch {
    return true;
  } finally {
    if (!noDeprecation) process.noDeprecation = noDeprecation;
  }
}

/**
 * Enables a hook on a Node that has no switch for promises, by taking the place of the function
 * that Node installs its promise hooks with. Node calls what that returns before it installs them
 * again, which tells us that somebody else wants them.
 * @param {import('node:async_hooks').AsyncHook} hook
 */
function enableWithoutPromises(hook) {
  const { promiseHooks } = require('node:v8');
  const install = promiseHooks.createHook;
  let stoodIn = false;
  const onNodeInstalls = () => {
    if (currentHook !== hook) return;
    nodePromises.inFeed = true;
    nodePromises.onEnterFeed();
  };
  promiseHooks.createHook = () => {
    stoodIn = true;
    return onNodeInstalls;
  };
  try {
    hook.enable();
  } finally {
    promiseHooks.createHook = install;
  }
  if (!stoodIn) onNodeInstalls();
}

const feed = new Feed((listener) => {
  const hook = createHook(listener);
  const isFirst = currentHook === undefined;
  currentHook = hook;
  // The switch behind `trackPromises: false`, which Node 22 has without the option. The
  // cell cannot use it, since it has to hear of every id that Node enters.
  const noPromises = Object.getOwnPropertySymbols(hook).find(
    (symbol) => symbol.description === 'kNoPromiseHook' && cellCarrier === undefined,
  );
  if (noPromises !== undefined) Reflect.set(hook, noPromises, true);
  else if (isFirst) nodePromises.inFeed = promiseHooksInUse();

  if (noPromises !== undefined || nodePromises.inFeed) hook.enable();
  else enableWithoutPromises(hook);

  return () => {
    if (currentHook === hook) currentHook = undefined;
    hook.disable();
  };
});

const promiseFeed = new Feed((listener) => {
  const stop = require('node:v8').promiseHooks.createHook(listener);
  ownBefore = listener.before;
  promiseConnections++;
  return () => {
    stop();
    if (--promiseConnections === 0) ownBefore = undefined;
  };
});

module.exports = { feed, promiseFeed, nodePromises };
