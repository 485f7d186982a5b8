'use strict';
// Shows the variables of the functions on the stack, through V8's debugger on this same thread. It
// opens no port and runs none of the program's code. An attached debugger makes every await several
// times slower, so it is let go soon after each use.

const { Session } = require('node:inspector');
const { createHook } = require('../../tracker/hook');

const LINGER_MS = 20;
const LINGER_PROMISES = 3000;
const FRAMES_MAX = 60;
const LOCAL_SCOPES = ['local', 'block', 'catch', 'closure'];

/** @typedef {import('node:inspector').Debugger.CallFrame} CallFrame */
/** @typedef {import('node:inspector').Debugger.Location} Location */
/**
 * @typedef {object} Scope
 * @property {object} variables
 * @property {boolean} isCaptured whether it lies outside the function
 * @property {() => string} source
 */

const session = new Session();
/** @type {Map<string, { url: string, lines?: string[] }>} Emptied when the debugger is let go. */
const scripts = new Map();
/** @type {NodeJS.Timeout | undefined} */
let linger;
/** @type {((frames: CallFrame[]) => void) | undefined} */
let onPaused;

/** Values cross from the protocol to this file by being put here. */
const hatch = {
  id: '',
  /** @type {any[]} */
  values: [],
  pause() {
    // eslint-disable-next-line no-debugger
    debugger;
  },
};

/** @type {(method: string, params?: object) => any} On one thread, the answer comes at once. */
function ask(method, params) {
  let answer;
  session.post(method, params, (_, result) => (answer = result));
  return answer;
}

/** @type {(code: string, ids?: (string | undefined)[]) => any} */
function callOnHatch(code, ids = []) {
  const args = ids.map((objectId) => ({ objectId }));
  const call = { objectId: hatch.id, functionDeclaration: code, arguments: args };
  return ask('Runtime.callFunctionOn', call);
}

/** @param {(string | undefined)[]} ids gives nothing for those of another realm */
function valuesOf(ids) {
  hatch.values = [];
  callOnHatch('function (...values) { this.values = values; }', ids);
  return hatch.values;
}

/** @type {(start?: Location, end?: Location) => string} */
function sourceBetween(start, end) {
  const script = start && scripts.get(start.scriptId);
  if (!script || !end) return '';
  const { scriptId } = start;
  script.lines ??= ask('Debugger.getScriptSource', { scriptId })?.scriptSource.split('\n');
  const lines = script.lines?.slice(start.lineNumber, end.lineNumber + 1) ?? [];
  if (lines.length === 0) return '';
  lines[lines.length - 1] = lines[lines.length - 1].slice(0, end.columnNumber);
  return lines.join('\n').slice(start.columnNumber);
}

/** One function on the stack. It can be asked only during the pause. */
class Frame {
  #frame;

  /** @param {CallFrame} frame */
  constructor(frame) {
    this.#frame = frame;
    this.file = scripts.get(frame.location.scriptId)?.url ?? '';
    this.place = this.#placeOf(frame.location);
    this.start = this.#placeOf(frame.functionLocation ?? frame.location);
  }

  /** @param {Location} location */
  #placeOf({ lineNumber, columnNumber = 0 }) {
    const { functionName } = this.#frame;
    const { file } = this;
    return { function: functionName, file, line: lineNumber + 1, column: columnNumber + 1 };
  }

  /** From the parameters to the end. */
  source() {
    const own = this.#frame.scopeChain.find(({ type }) => type === 'local');
    return sourceBetween(own?.startLocation, own?.endLocation);
  }

  receiver() {
    const { objectId } = this.#frame.this;
    return objectId === undefined ? undefined : valuesOf([objectId])[0];
  }

  /** @returns {Scope[]} innermost first, without the module's own */
  scopes() {
    const chain = this.#frame.scopeChain.filter(
      ({ type, startLocation: start }) =>
        LOCAL_SCOPES.includes(type) && (start?.lineNumber || start?.columnNumber),
    );
    const own = chain.findIndex(({ type }) => type === 'local');
    return valuesOf(chain.map(({ object }) => object.objectId)).map((variables, i) => ({
      variables,
      isCaptured: i > own,
      source: () => sourceBetween(chain[i].startLocation, chain[i].endLocation),
    }));
  }
}

/**
 * @param {Function} fn
 * @returns {object[]} the variables that it has captured, by scope
 */
function capturedBy(fn) {
  /** @param {string | undefined} objectId */
  const open = (objectId) => ask('Runtime.getProperties', { objectId, ownProperties: true });
  hatch.values = [fn];
  const { objectId } = callOnHatch('function () { return this.values[0]; }').result;
  /** @type {any[]} */
  const internals = open(objectId)?.internalProperties ?? [];
  const list = internals.find(({ name }) => name === '[[Scopes]]');
  if (list === undefined) return [];
  /** @type {{ description: string, objectId: string }[]} */
  const all = open(list.value.objectId).result.map((/** @type {any} */ { value }) => value ?? {});
  const inner = all.filter(({ description }) => /^(Closure|Block|Catch)/.test(description));
  return valuesOf(inner.map((scope) => scope.objectId)).map((scope) => scope.object);
}

let promisesLeft = 0;
// No timer fires during a long run of awaits.
const countdown = createHook({
  init() {
    if (--promisesLeft === 0) queueMicrotask(detach);
  },
});

function detach() {
  countdown.disable();
  clearTimeout(linger);
  linger = undefined;
  ask('Debugger.disable');
  scripts.clear();
}

/**
 * @template T
 * @param {(frames: Frame[]) => T} look is given the stack, innermost first
 * @returns {T | undefined}
 */
function withStack(look) {
  if (linger === undefined) {
    ask('Debugger.enable', { maxScriptsCacheSize: 0 });
    linger = setTimeout(detach, LINGER_MS).unref();
    countdown.enable();
  }
  promisesLeft = LINGER_PROMISES;
  let result;
  onPaused = (frames) => {
    hatch.id = frames[0].this.objectId ?? '';
    result = look(frames.slice(1, FRAMES_MAX).map((frame) => new Frame(frame)));
  };
  hatch.pause();
  onPaused = undefined;
  // V8 keeps what a pause showed until it is told to resume, which on one thread it never is.
  ask('Runtime.releaseObjectGroup', { objectGroup: 'backtrace' });
  hatch.values = [];
  return result;
}

/** The first attachment is the slowest, and would upset the timing of the first requests. */
function prepareDebugger() {
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => {
    scripts.set(params.scriptId, { url: params.url });
  });
  session.on('Debugger.paused', ({ params }) => onPaused?.(params.callFrames));
  ask('Debugger.enable');
  detach();
}

module.exports = { Frame, prepareDebugger, withStack, capturedBy };
