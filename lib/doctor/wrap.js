'use strict';

/**
 * Puts a method on a prototype, in front of the one that it has or inherits. Tracers replace
 * inherited methods too, so that one is looked up at each call.
 * @param {object} prototype
 * @param {string} name
 * @param {(self: any, args: any[], original: Function) => unknown} around
 */
function wrapMethod(prototype, name, around) {
  const own = Object.getOwnPropertyDescriptor(prototype, name)?.value;
  const parent = Object.getPrototypeOf(prototype);
  /** @type {(this: object, ...args: unknown[]) => unknown} */
  function value(...args) {
    return around(this, args, own ?? parent[name]);
  }
  Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
}

module.exports = { wrapMethod };
