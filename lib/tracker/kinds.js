'use strict';
// What the tracker knows of each type of resource: how its end shows, whether it holds the loop
// open, and what tells it from others of its type. These read fields that Node does not document.

const { asyncWrapProviders } = require('../builtin').asyncHooks;

/**
 * @typedef {object} Kind
 * @property {boolean} [runsOnce] it ends with its first callback
 * @property {boolean} [needsDestroy] nothing but the `destroy` hook tells of its end
 * @property {string} [uv] libuv's name for its handle
 * @property {(resource: any, id: number) => boolean} [hasEnded]
 * @property {(resource: any) => boolean} [holdsLoop]
 * @property {(resource: any) => string | undefined} [detail]
 * @property {(resource: any) => boolean} [leadsToHandle] whether the 'handles' options take it in
 * @property {(resource: any) => boolean} [isFleeting] whether it may do without when there are many
 */

const always = () => true;
/** @param {any} resource */
const hasRef = (resource) => resource.hasRef() === true;

/**
 * A field that this Node lacks must leave a question unanswered, not answered wrongly.
 * @param {any} field
 */
function known(field) {
  if (field === undefined) throw new TypeError('The resource has no such field');
  return field;
}

/**
 * Returns a function that reads the field which Node keeps under a symbol with this description.
 * @param {string} description
 * @returns {(object: any) => any}
 */
function symbolField(description) {
  /** @type {symbol | undefined} */
  let symbol;
  return (object) => {
    symbol ??= Object.getOwnPropertySymbols(object).find((key) => key.description === description);
    return symbol && object[symbol];
  };
}

/** The socket, child process or other public object that a native one belongs to. */
const ownerOf = symbolField('owner_symbol');
const idOfTimer = symbolField('asyncId');

/**
 * An HTTP agent gives a pooled socket a new id, on an object that points to the handle.
 * @param {any} resource
 */
const handleOf = (resource) => (resource.getAsyncId ? resource : resource.handle);

/**
 * Once the native object is freed, the id reads as -1.
 * @type {(wrap: any, id: number) => boolean}
 */
const hasLostId = (wrap, id) => known(wrap)?.getAsyncId() !== id;

/** @type {(resource: any, id: number) => boolean} */
const isClosed = (resource, id) => handleOf(resource).getAsyncId() !== id;

/** @type {(uv: string, detail?: Kind['detail']) => Kind} */
const handle = (uv, detail) => ({ uv, hasEnded: isClosed, leadsToHandle: always, detail });

/** @type {(detail?: Kind['detail']) => Kind} */
const request = (detail) => ({ runsOnce: true, hasEnded: hasLostId, holdsLoop: always, detail });

/** @param {any} request */
const destinationOf = ({ address, port }) =>
  port === undefined ? address : `${address.includes(':') ? `[${address}]` : address}:${port}`;

/**
 * `listen(port, host)` makes its handle only when the host has been looked up, and the answer for a
 * numeric host comes in a tick.
 * @param {any} tick
 */
const carriesAddress = ({ args }) =>
  args !== undefined &&
  args[0] === null &&
  (args[2] === 4 || args[2] === 6 || (Array.isArray(args[1]) && args[1][0]?.family > 0));

/** @type {Kind} Node frees these only when they are collected, long after their owner lets go. */
const wrap = {
  hasEnded: (resource, id) =>
    isClosed(resource, id) || ownerOf(handleOf(resource))?._handle === null,
};
/** @type {Kind} */
const other = { needsDestroy: true };
/** @type {Kind} A crypto job that was run synchronously never calls back. */
const cryptoJob = { ...request(), hasEnded: (job, id) => !job.ondone || hasLostId(job, id) };
/** @type {Kind} */
const lookup = { ...request((lookup) => lookup.hostname), leadsToHandle: always };

/** @type {Record<string, Kind>} */
const KINDS = {
  PROMISE: {},
  TickObject: { runsOnce: true, leadsToHandle: carriesAddress },
  Microtask: { runsOnce: true },
  Immediate: { runsOnce: true, hasEnded: (immediate) => immediate._destroyed, holdsLoop: hasRef },
  Timeout: {
    // A timer that is refreshed after it has fired gets a new id.
    hasEnded: (timer, id) => timer._destroyed || (idOfTimer(timer) ?? id) !== id,
    holdsLoop: hasRef,
    detail: (timer) => `${timer._repeat ? 'every ' : ''}${known(timer._idleTimeout)} ms`,
    // Node's own timers, such as one for each HTTP response, are born without a ref.
    leadsToHandle: hasRef,
    isFleeting: (timer) => !timer._repeat && timer._idleTimeout < 1000,
  },

  TCPWRAP: handle('tcp'),
  TCPSERVERWRAP: handle('tcp'),
  PIPEWRAP: handle('pipe'),
  PIPESERVERWRAP: handle('pipe'),
  TTYWRAP: handle('tty'),
  UDPWRAP: handle('udp'),
  PROCESSWRAP: handle(
    'process',
    (child) => `${known(ownerOf(child).spawnfile)} (pid ${known(child.pid)})`,
  ),
  SIGNALWRAP: handle('signal'),
  FSEVENTWRAP: handle('fs_event'),
  STATWATCHER: handle('fs_poll'),
  MESSAGEPORT: {
    hasEnded: (port) => port[Symbol.for('nodejs.util.inspect.custom')]().active === false,
    holdsLoop: hasRef,
    leadsToHandle: always,
  },
  WORKER: {
    hasEnded: hasLostId,
    holdsLoop: hasRef,
    detail: (worker) => `thread ${known(worker.threadId)}`,
    leadsToHandle: always,
  },
  FILEHANDLE: {
    hasEnded: (file, id) => hasLostId(file, id) || file.fd < 0,
    detail: (file) => `fd ${known(file.fd)}`,
  },
  HTTPINCOMINGMESSAGE: { hasEnded: ({ socket }, id) => hasLostId(socket.parser, id) },
  HTTPCLIENTREQUEST: {
    hasEnded: ({ req }, id) => hasLostId(req.parser, id),
    detail: ({ req }) => `${req.method} ${req.host}${req.path.split('?', 1)[0]}`,
  },

  FSREQCALLBACK: request(),
  FSREQPROMISE: request(),
  FILEHANDLECLOSEREQ: request(),
  WRITEWRAP: request(),
  SHUTDOWNWRAP: request(),
  UDPSENDWRAP: request(destinationOf),
  TCPCONNECTWRAP: request(destinationOf),
  PIPECONNECTWRAP: request(destinationOf),
  GETADDRINFOREQWRAP: lookup,
  GETNAMEINFOREQWRAP: lookup,
  QUERYWRAP: lookup,
};

/**
 * @param {string} type
 * @param {object} resource the first of its type
 * @returns {Kind}
 */
function kindOf(type, resource) {
  if (Object.hasOwn(KINDS, type)) return KINDS[type];
  if (!(type in asyncWrapProviders && handleOf(resource)?.getAsyncId)) return other;
  return type.endsWith('REQUEST') ? cryptoJob : wrap;
}

/**
 * Puts one of a kind's questions to a resource. There is no answer if a program has given one of
 * Node's type names to a resource of its own, or has taken the object apart.
 * @template T
 * @param {((resource: any, id: number) => T) | undefined} question
 * @param {unknown} resource
 * @param {number} id
 * @returns {T | undefined}
 */
function ask(question, resource, id) {
  try {
    return resource === undefined ? undefined : question?.(resource, id);
  } catch {
    return undefined;
  }
}

/** @type {(type: string, resource: object) => boolean} */
function leadsToHandle(type, resource) {
  if (type === 'TickObject') return carriesAddress(resource);
  return Object.hasOwn(KINDS, type) && ask(KINDS[type].leadsToHandle, resource, 0) === true;
}

module.exports = { KINDS, other, kindOf, handleOf, ask, leadsToHandle };
