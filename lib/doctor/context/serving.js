'use strict';
// Works out which request the running code serves, from its variables and not from its context.
//
// A function that uses a request it has captured was made for that request. One that was merely
// handed a request is weaker evidence: a handler that writes to other clients still serves its own.

const { isOwn, isProgram, isUsers, toSource } = require('../places');
const { holdingsOf } = require('./holdings');
const { subscriptionIn } = require('./listeners');
const { entriesOf } = require('./values');

const ENTERS_CONTEXT = /^(run|runInAsyncScope)$/;

/** @typedef {import('../requests').Request} Request */
/** @typedef {import('./debugger').Frame} Frame */
/** @typedef {import('../places').Place} Place */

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
    const { madeFor, near } = holdingsOf(frames[i], undefined);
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
    const { madeFor, near, settles } = holdingsOf(frame, frames[i - 1]);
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
