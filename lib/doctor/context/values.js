'use strict';
// Looks at the program's values and source text without running any of it.

const { isProxy } = require('node:util').types;

/** @type {(value: unknown) => value is object} */
const isPlain = (value) => typeof value === 'object' && value !== null && !isProxy(value);

/** @type {(object: object, name: string) => any} Runs no getter. */
function peek(object, name) {
  try {
    return Object.getOwnPropertyDescriptor(object, name)?.value;
  } catch {
    // A variable that has no value yet.
    return undefined;
  }
}

/** @type {(object: object, limit?: number) => [string, unknown][]} */
const entriesOf = (object, limit = Infinity) =>
  Object.getOwnPropertyNames(object)
    .slice(0, limit)
    .map((name) => [name, peek(object, name)]);

/** @type {(value: unknown) => string} */
const sourceOf = (value) =>
  typeof value === 'function' && !isProxy(value) ? Function.prototype.toString.call(value) : '';

/** @param {string} name */
const escaped = (name) => name.replace(/\W/g, '\\$&');

/** @param {string} name */
const asWord = (name) => `(?<![\\w$]|[^.]\\.)${escaped(name)}(?![\\w$])`;

/** @type {(source: string, name: string) => boolean} */
const mentions = (source, name) => new RegExp(asWord(name)).test(source);

/** @type {(source: string, name: string) => boolean} Such a variable is shared by requests. */
const reassigns = (source, name) =>
  new RegExp(`(?<!(const|let|var)\\s+)${asWord(name)}\\s*(\\?\\?|\\|\\|)?=[^=>]`).test(source);

/** @type {(source: string, name: string) => boolean} Whether it is a function's parameter. */
const takes = (source, name) => mentions(source.split(/=>|\)/, 1)[0], name);

/** @param {unknown} value one of the two functions that settle a promise */
const isResolver = (value) =>
  sourceOf(value) === 'function () { [native code] }' && peek(Object(value), 'name') === '';

/** @type {(source: string, name: string) => number} */
const assignmentsToField = (source, name) =>
  source.split(new RegExp(`this\\.${escaped(name)}\\s*=[^=]`)).length - 1;

module.exports = {
  isPlain,
  peek,
  entriesOf,
  sourceOf,
  mentions,
  reassigns,
  takes,
  isResolver,
  assignmentsToField,
};
