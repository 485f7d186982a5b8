'use strict';

const { inSpan, listen } = require('./tracing');
const { setTimeout } = require('node:timers/promises');
const app = require('fastify')();

app.get('/stock/:item', async ({ params: { item } }) => {
  await inSpan(`count ${item}`, () => setTimeout(Math.random() * 10));
  return { item, count: 3 };
});

listen(app);
