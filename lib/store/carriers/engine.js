'use strict';
// The carrier for Node 22, and for later ones under --no-async-context-frame. V8 takes its slot
// across promises; this takes it across Node's resources, by setting it around each callback.

const { AsyncLocalStorage, executionAsyncId, executionAsyncResource } =
  require('../../builtin').asyncHooks;
const { checkStackRoom } = require('../../errors');
const native = require('../../native');

const NONE = -1;
const kContext = Symbol('actx.context');

/**
 * Node 26 keeps its own storages' values in one object on a resource, and drops that object from a
 * timer that has finished. Returns the symbol that it lies under, if this Node has one.
 * @returns {symbol | undefined}
 */
function findStoresSymbol() {
  let symbol;
  const parent = new Proxy({}, { get: (_, key) => void (symbol = key) });
  Reflect.get(AsyncLocalStorage.prototype, '_propagate')?.call({}, {}, parent);
  return typeof symbol === 'symbol' ? symbol : undefined;
}

/** @returns {{ stampOf(resource: any): unknown, stamp(resource: any, context: unknown): void }} */
function chooseStamp() {
  const kStores = findStoresSymbol();
  if (kStores === undefined) {
    return {
      stampOf: (resource) => resource[kContext],
      stamp: (resource, context) => void (resource[kContext] = context),
    };
  }
  return {
    stampOf: (resource) => resource[kStores]?.[kContext],
    stamp: (resource, context) => void ((resource[kStores] ??= {})[kContext] = context),
  };
}

/**
 * @param {() => unknown} getSlot
 * @param {(context: unknown) => void} setSlot
 */
function engineCarrier(getSlot, setSlot) {
  /** The innermost callback in progress, and what the slot held before it. */
  const scope = { id: NONE, outer: /** @type {unknown} */ (undefined) };
  /** @type {(typeof scope)[]} The callbacks around that one, of which there are seldom any. */
  const enclosing = [];
  const flags = { started: false, hasEnteredForGood: false, clearPending: false };

  function leave() {
    setSlot(scope.outer);
    scope.id = NONE;
    scope.outer = undefined;
    if (enclosing.length > 0) Object.assign(scope, enclosing.pop());
  }

  /**
   * A native callback that throws gets no `after`, and one that began before we did had no `before`.
   * @param {number} id
   */
  function leaveOutOfOrder(id) {
    if (!enclosing.some((outer) => outer.id === id)) return setSlot(undefined);
    while (scope.id !== id) leave();
    leave();
  }

  function clearSlot() {
    flags.clearPending = false;
    if (scope.id === NONE && executionAsyncId() === 0) setSlot(undefined);
  }

  /** No `after` follows the main script, or the other callbacks that have no resource. */
  function clearAfterThisCallback() {
    if (scope.id !== NONE || flags.clearPending) return;
    native.slot.afterMicrotasks(clearSlot);
    flags.clearPending = true;
  }

  function startCarrying() {
    if (flags.started) return;
    checkStackRoom();
    flags.started = true;
    const { stampOf, stamp } = chooseStamp();
    const { requests, keepForRestOfMessage } = require('./http-parser');
    require('../feed').feed.listen('store', {
      init(_id, _type, _triggerId, resource) {
        stamp(resource, getSlot());
      },
      before(id) {
        if (scope.id !== NONE) enclosing.push({ id: scope.id, outer: scope.outer });
        scope.id = id;
        scope.outer = getSlot();
        setSlot(stampOf(executionAsyncResource()));
      },
      after(id) {
        if (flags.hasEnteredForGood && requests.keepContext) {
          keepForRestOfMessage(getSlot(), stampOf, stamp);
        }
        if (scope.id === id) leave();
        else leaveOutOfOrder(id);
      },
    });
    require('./rejections').carryIntoRejectionListeners(getSlot, (context) => {
      setSlot(context);
      clearAfterThisCallback();
    });
  }

  /** @param {unknown} context */
  function enterForGood(context) {
    flags.hasEnteredForGood = true;
    clearAfterThisCallback();
    setSlot(context);
  }

  return { startCarrying, enterForGood };
}

module.exports = engineCarrier;
