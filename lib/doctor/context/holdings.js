'use strict';
// Finds the requests, and the promises' resolvers, among one function's variables.

const { isProgram, isUsers } = require('../places');
const { requests } = require('../requests');
const { capturedBy } = require('./debugger');
const values = require('./values');

const { isPlain, peek, entriesOf, sourceOf, mentions, reassigns, takes, isResolver } = values;

/** Where frameworks and queued jobs keep Node's request and response. */
const WRAPPERS = ['raw', 'req', 'res', 'request', 'response', 'reply', 'ctx'];
const CALLBACK_DEPTH = 3;
const FIELDS_MAX = 20;

/** @typedef {import('../requests').Request} Request */
/** @typedef {import('./debugger').Frame} Frame */
/**
 * @typedef {object} Holdings
 * @property {Request[]} madeFor it uses one that it captured, or was called as its handler
 * @property {Request[]} near it merely has one within reach
 * @property {'job' | 'callback'} [settles] it runs a queued task, or uses a resolver that it captured
 */

/** @type {(value: unknown, depth?: number) => Request | undefined} */
function requestIn(value, depth = 2) {
  if (!isPlain(value)) return undefined;
  let request = requests.get(value);
  for (let i = 0; depth > 0 && request === undefined && i < WRAPPERS.length; i++) {
    request = requestIn(peek(value, WRAPPERS[i]), depth - 1);
  }
  return request;
}

/**
 * Finds a request in any field of a job or a handler, unless its class puts others there in turn.
 * @param {unknown} object
 */
function requestOwning(object) {
  if (!isPlain(object) || Symbol.iterator in object || '_httpMessage' in object) return undefined;
  const source = sourceOf(peek(Object(Object.getPrototypeOf(object)), 'constructor'));
  for (const [name, value] of entriesOf(object, FIELDS_MAX)) {
    const request = requestIn(value, 1);
    if (request && values.assignmentsToField(source, name) <= 1) return request;
  }
  return undefined;
}

/** @type {(callback: unknown, depth: number) => Request | undefined} */
function requestBehind(callback, depth) {
  const source = sourceOf(callback);
  if (source === '' || depth === 0) return undefined;
  const used = capturedBy(/** @type {Function} */ (callback))
    .flatMap((variables) => entriesOf(variables))
    .filter(([name]) => mentions(source, name) && !reassigns(source, name));
  let request = used.map(([, value]) => requestIn(value)).find(Boolean);
  for (const [, value] of used) request ??= requestBehind(value, depth - 1);
  return request;
}

/**
 * @param {Frame} frame
 * @param {Frame | undefined} callee
 */
function holdingsOf(frame, callee) {
  /** @type {Holdings} */
  const found = { madeFor: [], near: [] };
  const self = frame.receiver();
  const receiver = requestIn(self, 0) ?? (isUsers(frame.file) && requestOwning(self));
  if (receiver) found.near.push(receiver);
  if (!isProgram(frame.file)) return found;

  const source = frame.source();
  const calleeSource = callee?.source();
  /** @param {unknown[]} parts of a queued job, which has its task beside its promise's resolver */
  const isJob = (parts) =>
    parts.some(isResolver) && parts.some((task) => sourceOf(task).endsWith(calleeSource || '\0'));

  const given = new Set();
  for (const scope of frame.scopes()) {
    const entries = entriesOf(scope.variables);
    if (isJob(entries.map(([, value]) => value))) found.settles = 'job';
    for (const [name, value] of entries) {
      let request = requestIn(value);
      if (isUsers(frame.file) && !scope.isCaptured) request ??= requestOwning(value);
      const isUsed = scope.isCaptured && mentions(source, name);
      if (scope.isCaptured && (request || isUsed) && reassigns(scope.source(), name)) continue;
      if (isUsed && isUsers(frame.file) && takes(scope.source(), name)) {
        request ??= requestBehind(value, CALLBACK_DEPTH);
      }
      if (request) (isUsed ? found.madeFor : found.near).push(request);
      // A handler is given both the request and its response.
      if (request && !scope.isCaptured && takes(source, name)) {
        if (given.has(request)) found.madeFor.push(request);
        given.add(request);
      }
      if (isUsed && isResolver(value)) found.settles ??= 'callback';
      if (isJob(fieldsOfJob(value))) found.settles = 'job';
    }
  }
  return found;
}

/** @param {unknown} value */
function fieldsOfJob(value) {
  if (!isPlain(value) || typeof peek(value, 'resolve') !== 'function') return [];
  return entriesOf(value).map(([, field]) => field);
}

module.exports = { holdingsOf };
