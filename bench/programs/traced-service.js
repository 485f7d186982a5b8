'use strict';
// A Fastify service that logs with pino and traces with OpenTelemetry: five spans and three log
// lines a request. Without context it does the same work, and passes each span down by hand.

const { ROOT_CONTEXT, context, propagation, trace } = require('@opentelemetry/api');
const { NodeTracerProvider } = require('@opentelemetry/sdk-trace-node');
const fastify = require('fastify');
const pino = require('pino');

/** @param {boolean} usesContext */
function createApp(usesContext) {
  const counts = { requests: 0, strays: 0 };
  const countStrays = {
    onStart() {},
    onEnd(span) {
      if (span.parentSpanContext === undefined) counts.strays++;
    },
  };
  const provider = new NodeTracerProvider({ spanProcessors: [countStrays] });
  provider.register(usesContext ? {} : { contextManager: null });
  const tracer = provider.getTracer('bench');
  const logger = pino(pino.destination(require('node:os').devNull));

  const current = usesContext ? () => context.active() : (passed) => passed;
  const enter = usesContext ? (inner, work) => context.with(inner, work) : (_, work) => work();
  const log = (passed, message) => logger.info(trace.getSpanContext(current(passed)), message);

  async function inSpan(passed, name, work) {
    const parent = current(passed);
    const span = tracer.startSpan(name, {}, parent);
    const inner = trace.setSpan(parent, span);
    try {
      return await enter(inner, () => work(inner));
    } finally {
      span.end();
    }
  }

  // Stands for a round trip to a cache or a database.
  const query = (passed, name) => inSpan(passed, name, () => new Promise(setImmediate));

  const app = fastify().decorateRequest('traced', null);
  app.addHook('onRequest', (request, _, done) => {
    const remote = propagation.extract(ROOT_CONTEXT, request.headers);
    request.traced = trace.setSpan(remote, tracer.startSpan('GET /order', {}, remote));
    enter(request.traced, done);
  });
  app.addHook('preHandler', async ({ traced }) => log(traced, 'received'));
  app.addHook('onResponse', async ({ traced }) => {
    trace.getSpan(traced).end();
    counts.requests++;
  });
  app.get('/order/:id', async ({ traced, params }) => {
    await query(traced, 'authorize');
    await inSpan(traced, 'load', async (inner) => {
      await Promise.all([query(inner, 'order'), query(inner, 'customer')]);
      log(inner, 'loaded');
    });
    log(traced, 'answered');
    return { id: params.id };
  });
  return { app, counts };
}

module.exports = { createApp };
