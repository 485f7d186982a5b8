'use strict';
// Works out which request the running code serves, from its variables and not from its context.
//
// A function that uses a request it has captured was made for that request. One that was merely
// handed a request is weaker evidence: a handler that writes to other clients still serves its own.

const { isProxy } = require('node:util').types;
const { isOwn, isProgram, isUsers, toSource } = require('../places');
const { requests } = require('../requests');
const { capturedBy } = require('./debugger');
const { subscriptionIn } = require('./listeners');

/** Where frameworks and queued jobs keep Node's request and response. */
const WRAPPERS = ['raw', 'req', 'res', 'request', 'response', 'reply', 'ctx'];
const CALLBACK_DEPTH = 3;
const FIELDS_MAX = 20;
const ENTERS_CONTEXT = /^(run|runInAsyncScope)$/;

/** @typedef {import('../requests').Request} Request */
/** @typedef {import('./debugger').Frame} Frame */
/** @typedef {import('../places').Place} Place */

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
    if (request && source.split(new RegExp(`this\\.${escaped(name)}\\s*=[^=]`)).length <= 2)
      return request;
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
function examine(frame, callee) {
  /** @type {{ madeFor: Request[], near: Request[], settles?: 'job' | 'callback' }} */
  const found = { madeFor: [], near: [] };
  const self = frame.receiver();
  const receiver = requestIn(self, 0) ?? (isUsers(frame.file) && requestOwning(self));
  if (receiver) found.near.push(receiver);
  if (!isProgram(frame.file)) return found;

  const source = frame.source();
  const calleeSource = callee?.source();
  /** @param {unknown[]} values of a queued job, which has its task beside its promise's resolver */
  const isJob = (values) =>
    values.some(isResolver) && values.some((task) => sourceOf(task).endsWith(calleeSource || '\0'));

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

/**
 * @typedef {object} Serving
 * @property {Request} [request] left out if the variables name none
 * @property {boolean} [isCertain] whether a function on the stack was made for that request
 * @property {import('./listeners').Subscription} [subscription] if the code is a request's listener
 * @property {boolean} [settles] whether the code is a callback that goes on to settle a promise
 * @property {Place} [callback] where the function that was queued begins
 * @property {Place} [caller] where that function was called
 */

/**
 * @param {Frame[]} frames
 * @param {number} index of the outermost frame that belongs to the request
 */
function handOver(frames, index) {
  const callback = frames.slice(0, index + 1).findLast(({ file }) => isUsers(file));
  const below = frames.slice(index + 1).find(({ file }) => isProgram(file));
  // With only Node below it, a package's outermost function is where the chain begins.
  const outermost = frames.findLast(({ file }) => isProgram(file));
  const caller = below ?? (outermost === callback ? undefined : outermost);
  return {
    callback: callback && toSource(callback.start),
    caller: caller && toSource(caller.place),
  };
}

/** @param {Frame} frame whatever called it chose the context on purpose */
const entersContext = ({ file, place }) => !isProgram(file) && ENTERS_CONTEXT.test(place.function);

/** @param {Frame} frame */
function subscriptionOf(frame) {
  if (frame.file !== 'node:events' || frame.place.function !== 'emit') return undefined;
  const variables = frame.scopes().flatMap((scope) => entriesOf(scope.variables));
  return subscriptionIn(frame.receiver(), Object.fromEntries(variables));
}

/** @param {Request} request Shared code writes to a stream as a matter of course. */
const awaitsAnswer = ({ isOpen, response }) =>
  isOpen && (!response.headersSent || response.writableEnded);

/**
 * @param {Frame[]} frames
 * @param {number} index of a frame that was made for the request
 * @param {Request} request
 */
function outermostFor(frames, index, request) {
  for (let i = index + 1; i < frames.length; i++) {
    const { madeFor, near } = examine(frames[i], undefined);
    if (madeFor.includes(request)) index = i;
    else if ([...madeFor, ...near].some((other) => other !== request)) break;
  }
  return index;
}

/**
 * @param {Frame[]} stack innermost first
 * @param {Request | undefined} presumed the request that the context names
 * @returns {Serving}
 */
function whoIsServed(stack, presumed) {
  const frames = stack.slice(stack.findIndex(({ file }) => !isOwn(file)));
  /** @type {Serving | undefined} */
  let likely;
  /** @type {Serving | undefined} */
  let settling;

  for (const [i, frame] of frames.entries()) {
    if (entersContext(frame)) return settling ?? {};
    const { madeFor, near, settles } = examine(frame, frames[i - 1]);
    const [request] = madeFor;
    if (request && !madeFor.some((each) => each === presumed)) {
      return { request, isCertain: true, ...handOver(frames, outermostFor(frames, i, request)) };
    }
    // What was handed over is the task that a job runs, or else the function that settles.
    if (settles) settling ??= { settles: true, ...handOver(frames, settles === 'job' ? i - 1 : i) };
    if ([...madeFor, ...near].some((each) => each === presumed)) {
      return { request: presumed, ...(settling ?? handOver(frames, frames.length)) };
    }
    const subscription = subscriptionOf(frame);
    if (subscription && subscription.request !== presumed) {
      return likely ?? { subscription, ...handOver(frames, i) };
    }
    const waiting = near.find(awaitsAnswer);
    if (waiting) likely ??= { request: waiting, ...handOver(frames, i) };
  }
  return likely ?? settling ?? handOver(frames, frames.length);
}

module.exports = { whoIsServed };
