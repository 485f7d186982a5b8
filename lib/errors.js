'use strict';
// Checks and their errors, with the codes that Node gives the same mistakes.

/**
 * @template {Error} E
 * @param {E} error
 * @param {string} code
 */
function withCode(error, code) {
  return Object.assign(error, { code });
}

/** @param {unknown} value */
function describe(value) {
  return require('node:util').inspect(value, { depth: -1, maxStringLength: 40 });
}

/**
 * @param {string} name
 * @param {string} expected such as "a function"
 * @param {unknown} actual
 */
function invalidType(name, expected, actual) {
  const message = `"${name}" must be ${expected}. Received ${describe(actual)}`;
  return withCode(new TypeError(message), 'ERR_INVALID_ARG_TYPE');
}

/**
 * @param {string} name
 * @param {string} reason such as "must not be empty"
 * @param {unknown} actual
 */
function invalidValue(name, reason, actual) {
  const message = `"${name}" ${reason}. Received ${describe(actual)}`;
  return withCode(new TypeError(message), 'ERR_INVALID_ARG_VALUE');
}

/** @param {string} type */
function invalidThis(type) {
  return withCode(new TypeError(`"this" must be of type ${type}`), 'ERR_INVALID_THIS');
}

/** @param {string} message */
function invalidState(message) {
  return withCode(new Error(message), 'ERR_INVALID_STATE');
}

/** @param {string} assumption what actx relies on, and this Node does not do */
function unsupportedNode(assumption) {
  const message = `actx cannot run on Node ${process.version}: it requires that ${assumption}`;
  return withCode(new Error(message), 'ERR_ACTX_UNSUPPORTED_NODE');
}

/** @type {(value: unknown, name: string) => void} */
const checkFunction = (value, name) => {
  if (typeof value !== 'function') throw invalidType(name, 'a function', value);
};

/** @type {(value: unknown, name: string) => void} */
const checkBoolean = (value, name) => {
  if (typeof value !== 'boolean') throw invalidType(name, 'a boolean', value);
};

/** @type {(value: unknown, name: string) => void} */
const checkString = (value, name) => {
  if (typeof value !== 'string') throw invalidType(name, 'a string', value);
};

/** @type {(value: unknown, name: string) => void} */
const checkObject = (value, name) => {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw invalidType(name, 'an object', value);
  }
};

/** @type {(value: unknown, name: string, min: number, max: number) => void} */
const checkRange = (value, name, min, max) => {
  if (typeof value !== 'number') throw invalidType(name, 'a number', value);
  if (!(value >= min && value <= max)) {
    const message = `"${name}" must be between ${min} and ${max}. Received ${value}`;
    throw withCode(new RangeError(message), 'ERR_OUT_OF_RANGE');
  }
};

/**
 * Throws V8's RangeError unless there is stack enough to load files. Call it before a set-up that an
 * overflow would leave half done.
 */
function checkStackRoom() {
  // Each argument takes 8 bytes of stack, and V8 compiles nothing with under 40 KiB left.
  Reflect.apply(Boolean, undefined, new Array(8192));
}

module.exports = {
  withCode,
  invalidType,
  invalidValue,
  invalidThis,
  invalidState,
  unsupportedNode,
  checkFunction,
  checkBoolean,
  checkString,
  checkObject,
  checkRange,
  checkStackRoom,
};
