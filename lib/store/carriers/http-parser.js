'use strict';
// With the built-in of Node 20 and 22, `enterWith` in an HTTP handler reaches that message's 'data'
// and 'end' events, and then leaks into the connection's next request. `actx/register` asks for the
// first without the second.

const { executionAsyncResource } = require('../../builtin').asyncHooks;

const kConnectionContext = Symbol('actx.connectionContext');

const requests = { keepContext: false };

function keepContextForRequests() {
  requests.keepContext = true;
}

/**
 * Call as a callback ends. One parser reads every message on a connection, so what a handler has
 * entered stays on the parser just until that message is complete.
 * @param {unknown} context what the callback leaves in the slot
 * @param {(resource: any) => unknown} stampOf
 * @param {(resource: any, context: unknown) => void} stamp
 */
function keepForRestOfMessage(context, stampOf, stamp) {
  /** @type {any} */
  const parser = executionAsyncResource();
  if (parser.type !== 'HTTPINCOMINGMESSAGE') return;
  const message = parser.req?.res ?? parser.socket?.parser?.incoming;
  if (!(kConnectionContext in parser)) parser[kConnectionContext] = stampOf(parser);
  stamp(parser, message?.complete === false ? context : parser[kConnectionContext]);
}

module.exports = { requests, keepContextForRequests, keepForRestOfMessage };
