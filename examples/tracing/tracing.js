'use strict';
// An ordinary OpenTelemetry setup, which knows nothing of actx. Load it before `http`.

const { trace } = require('@opentelemetry/api');
const { registerInstrumentations } = require('@opentelemetry/instrumentation');
const { HttpInstrumentation } = require('@opentelemetry/instrumentation-http');
const { UndiciInstrumentation } = require('@opentelemetry/instrumentation-undici');
const { NodeTracerProvider } = require('@opentelemetry/sdk-trace-node');

/** Stands where an exporter would, and hands each span to main.js. */
const reporter = {
  onStart() {},
  onEnd(span) {
    const path = span.attributes['url.path'] ?? span.attributes['http.target'];
    process.send({
      id: span.spanContext().spanId,
      parent: span.parentSpanContext?.spanId,
      name: path === undefined ? span.name : `${span.name} ${path}`,
    });
  },
  async forceFlush() {},
  async shutdown() {},
};

// Its defaults are an AsyncLocalStorage for context, and the W3C `traceparent` header.
new NodeTracerProvider({ spanProcessors: [reporter] }).register();
registerInstrumentations({
  instrumentations: [new HttpInstrumentation(), new UndiciInstrumentation()],
});

/** Runs `work` in a child of the current span. */
function inSpan(name, work) {
  return trace.getTracer('example').startActiveSpan(name, async (span) => {
    try {
      return await work();
    } finally {
      span.end();
    }
  });
}

/** Listens on loopback, and tells main.js where. */
async function listen(app) {
  process.send({ url: await app.listen({ host: '127.0.0.1', port: 0 }) });
  process.on('disconnect', () => process.exit());
}

module.exports = { inSpan, listen };
