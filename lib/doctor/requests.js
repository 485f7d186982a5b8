'use strict';
// Follows HTTP requests with a storage of the doctor's own, which also labels them.

const { subscribe } = require('../diagnostics_channel');
const { AsyncLocalStorage, labelRequests } = require('../store/storage');
const { createMarks } = require('./marks');
const { wrapMethod } = require('./wrap');

const LABEL_MAX = 200;
const STORES_MAX = 16;
const SWEEP_EVERY = 1000;

let lastMoment = 0;
/** Orders events without a clock. */
const nextMoment = () => ++lastMoment;

class Request {
  began = nextMoment();
  /** @type {(() => void) | undefined} */
  onClose;
  arrivedAt = performance.now();
  // What it entered, by storage. `run` is the first call, if that returned no promise.
  /** @type {Map<object, { since: number, stores: unknown[], run?: import('./places').Place }>} */
  entered = new Map();

  /**
   * @param {import('node:http').IncomingMessage} message
   * @param {import('node:http').ServerResponse} response
   */
  constructor(message, response) {
    // A proxy is sent the whole URL, which may hold a password.
    const path = (message.url ?? '').replace(/^\w+:\/\/[^/]*|[?#].*/gs, '');
    this.label = `${message.method} ${path || '/'}`.slice(0, LABEL_MAX);
    this.response = response;
  }

  get isOpen() {
    return traffic.open.has(this);
  }

  /** @type {(storage: object, store: unknown) => void} */
  noteStore(storage, store) {
    const known = this.entered.get(storage);
    if (known === undefined) this.entered.set(storage, { since: nextMoment(), stores: [store] });
    else if (known.stores.length < STORES_MAX) known.stores.push(store);
  }
}

/**
 * @typedef {object} Visit
 * @property {Request} request
 * @property {number} since when this chain of callbacks began to work for it
 * @property {Record<string, import('./places').Place | undefined>} [lines] that called it out of turn
 */

const visits = new AsyncLocalStorage();
labelRequests(visits, (/** @type {Visit} */ visit) => visit.request.label);

/** @type {import('./marks').Marks<Request>} By its message and by its response. */
const requests = createMarks();
const traffic = { seen: 0, open: /** @type {Set<Request>} */ (new Set()) };

const currentVisit = () => /** @type {Visit | undefined} */ (visits.getStore());

/** @param {Request} request */
const newVisit = (request) => ({ request, since: nextMoment() });

/** Node emits a body's events in the connection's context, which would leave them unlabelled. */
function labelBodyEvents() {
  wrapMethod(require('node:http').IncomingMessage.prototype, 'emit', (message, args, emit) => {
    const request = message.listenerCount(args[0]) > 0 ? requests.get(message) : undefined;
    // A run() on the stack would look like the program's own choice of context.
    const scope = request && visits.withScope(newVisit(request));
    try {
      return Reflect.apply(emit, message, args);
    } finally {
      scope?.dispose();
    }
  });
}

/** @param {Request} request */
function close(request) {
  if (traffic.open.delete(request)) request.onClose?.();
}

/** A pipelined response that is still queued when its connection goes has no 'close'. */
function forgetAbandoned() {
  for (const request of traffic.open) if (request.response.req.socket?.destroyed) close(request);
}

/** @param {() => void} [onRequest] */
function followRequests(onRequest) {
  subscribe('http.server.request.start', (/** @type {any} */ { request: message, response }) => {
    if (traffic.seen++ === 0) labelBodyEvents();
    if (traffic.seen % SWEEP_EVERY === 0) forgetAbandoned();
    const request = new Request(message, response);
    traffic.open.add(request);
    requests.set(message, request);
    requests.set(response, request);
    // The program's own 'close' listeners are still part of the request.
    response.on('close', () => process.nextTick(close, request));
    onRequest?.();
    visits.enterWith(newVisit(request));
  });
}

module.exports = {
  Request,
  visits,
  requests,
  traffic,
  nextMoment,
  newVisit,
  currentVisit,
  followRequests,
};
