'use strict';

const { inSpan, listen } = require('./tracing');
const { setTimeout } = require('node:timers/promises');
const app = require('fastify')();

const [stockUrl] = process.argv.slice(2);

app.get('/order/:item', async ({ params: { item } }) => {
  const [stock] = await Promise.all([
    inSpan(`reserve ${item}`, async () => {
      const response = await fetch(`${stockUrl}/stock/${encodeURIComponent(item)}`);
      return response.json();
    }),
    inSpan(`price ${item}`, () => setTimeout(Math.random() * 10)),
  ]);
  return stock;
});

listen(app);
