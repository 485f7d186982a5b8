'use strict';
// Where copies of actx in one thread meet, for the few things that a thread has only one of.
// A change to what is shared under a name needs a new name.

const kShared = Symbol.for('actx.shared');
// Unlike `globalThis`, this object is the same in every test runner's sandbox.
const holder = require('node:async_hooks');
if (!(kShared in holder)) Object.defineProperty(holder, kShared, { value: new Map() });
/** @type {Map<string, any>} */
const values = Reflect.get(holder, kShared);

/**
 * Returns the thread's one value of this name, which the first copy to ask creates.
 * @template T
 * @param {string} name
 * @param {() => T} create
 * @returns {T}
 */
function shared(name, create) {
  if (!values.has(name)) values.set(name, create());
  return values.get(name);
}

module.exports = { shared };
