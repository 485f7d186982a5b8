'use strict';
// Core's HTTP messages hold sockets and functions, which cannot be cloned. Other threads get these
// summaries in their place.

/** @typedef {{ method?: string, path?: string, status?: number, error?: unknown }} Fields */

/** @type {(message: any) => Fields} For http and undici. */
const ofRequest = ({ request, response, error }) => ({
  method: request?.method,
  path: request?.path ?? request?.url,
  // A server's response says 200 before anyone has decided.
  status: response?.headersSent === false ? undefined : response?.statusCode,
  error,
});

/** @type {WeakMap<object, Fields>} Only some of a stream's messages have its headers. */
const streams = new WeakMap();

/** @type {(message: any) => Fields} For http2. */
const ofStream = ({ stream, headers, error }) => {
  const known = streams.get(stream);
  /** @param {string} name */
  const header = (name) => headers?.[name] ?? stream.sentHeaders?.[name];
  const fields = {
    method: header(':method') ?? known?.method,
    path: header(':path') ?? known?.path,
    status: header(':status') ?? known?.status,
  };
  streams.set(stream, fields);
  return { ...fields, error };
};

/** @type {(message: any) => object} For undici's connections. */
const ofConnection = (message) => ({
  ...ofRequest(message),
  host: message.connectParams?.host,
});

/** @type {[prefix: string, summarize: (message: any) => object][]} */
const KINDS = [
  ['http.', ofRequest],
  ['http2.', ofStream],
  ['undici:request:', ofRequest],
  ['undici:client:', ofConnection],
];

/** @type {Map<string, (message: any) => object>} */
const summarizers = new Map();
for (const name of require('./core-names')) {
  const kind = KINDS.find(([prefix]) => name.startsWith(prefix));
  if (kind !== undefined) summarizers.set(name, kind[1]);
}

/** @type {(name: string, message: any) => unknown} Returns any other message as it is. */
const toSendable = (name, message) => {
  const summarize = summarizers.get(name);
  if (summarize === undefined) return message;
  try {
    if (!(message.request ?? message.stream ?? message.connectParams)) return message;
    const fields = Object.entries(summarize(message));
    return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
  } catch {
    // Anyone may publish anything under core's names.
    return message;
  }
};

module.exports = { toSendable };
