'use strict';
// Delivers one event to a list of hooks. Each kind has a loop of its own, so that V8 sees one
// callback at each call site and inlines it.

const { kInit, kBefore, kAfter, kDestroy, kPromiseResolve } = require('./hook');

/** @typedef {any[]} Hooks each has the callback that is to be called */

const delivery = {
  depth: 0,
  /** @type {(() => void) | undefined} Applies what callbacks enabled or disabled, as Node does. */
  whenDone: undefined,
};

function finish() {
  const { whenDone } = delivery;
  delivery.whenDone = undefined;
  whenDone?.();
}

/** @type {(depth: number) => number} */
const descend = (depth) => (depth === 0 ? 0 : descend(depth - 1) + 1);

/**
 * A hook that throws ends the process, without 'uncaughtException'. A stack that the program itself
 * had all but filled is no fault of the hook's, and the program is about to find out anyway.
 * @param {any} error
 */
function onHookError(error) {
  try {
    if (error instanceof RangeError) descend(2000);
  } catch {
    return;
  }
  const text = typeof error?.stack === 'string' ? error.stack : stackFor(error);
  Reflect.get(process, '_rawDebug')(text);
  const flags = [...process.execArgv, process.env.NODE_OPTIONS].join(' ');
  if (/--abort[-_]on[-_]uncaught[-_]exception/.test(flags)) process.abort();
  process.exit(1);
}

/** @param {unknown} thrown */
function stackFor(thrown) {
  return new Error(require('node:util').inspect(thrown)).stack;
}

/** @type {(hooks: Hooks, id: number, type: string, triggerId: number, resource: object) => void} */
function emitInit(hooks, id, type, triggerId, resource) {
  delivery.depth++;
  try {
    for (let i = 0; i < hooks.length; i++) hooks[i][kInit](id, type, triggerId, resource);
  } catch (error) {
    onHookError(error);
  } finally {
    if (--delivery.depth === 0 && delivery.whenDone !== undefined) finish();
  }
}

/** @type {(hooks: Hooks, id: number) => void} */
function emitBefore(hooks, id) {
  delivery.depth++;
  try {
    for (let i = 0; i < hooks.length; i++) hooks[i][kBefore](id);
  } catch (error) {
    onHookError(error);
  } finally {
    if (--delivery.depth === 0 && delivery.whenDone !== undefined) finish();
  }
}

/** @type {(hooks: Hooks, id: number) => void} */
function emitAfter(hooks, id) {
  delivery.depth++;
  try {
    for (let i = 0; i < hooks.length; i++) hooks[i][kAfter](id);
  } catch (error) {
    onHookError(error);
  } finally {
    if (--delivery.depth === 0 && delivery.whenDone !== undefined) finish();
  }
}

/** @type {(hooks: Hooks, id: number) => void} */
function emitDestroy(hooks, id) {
  delivery.depth++;
  try {
    for (let i = 0; i < hooks.length; i++) hooks[i][kDestroy](id);
  } catch (error) {
    onHookError(error);
  } finally {
    if (--delivery.depth === 0 && delivery.whenDone !== undefined) finish();
  }
}

/** @type {(hooks: Hooks, id: number) => void} */
function emitPromiseResolve(hooks, id) {
  delivery.depth++;
  try {
    for (let i = 0; i < hooks.length; i++) hooks[i][kPromiseResolve](id);
  } catch (error) {
    onHookError(error);
  } finally {
    if (--delivery.depth === 0 && delivery.whenDone !== undefined) finish();
  }
}

module.exports = { delivery, emitInit, emitBefore, emitAfter, emitDestroy, emitPromiseResolve };
