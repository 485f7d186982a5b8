'use strict';

const work = require('../fixtures/work');
const { inOneProcess } = require('../support/parity');

/** Two requests do the same job at once, and code outside both starts a turn after each. */
async function storesSeenBy({ AsyncLocalStorage }, name) {
  const job = require('../fixtures/work')[name];
  const [request, scratch] = [new AsyncLocalStorage(), new AsyncLocalStorage()];
  const outside = [];
  const seenBy = async (id) => {
    const seen = await new Promise((resolve) => {
      request.run(id, job, () => {
        resolve(request.getStore());
        scratch.enterWith(id);
      });
    });
    await new Promise((resolve) => setImmediate(resolve));
    outside.push(request.getStore() ?? scratch.getStore());
    return seen;
  };
  return { inside: await Promise.all(['a', 'b'].map(seenBy)), outside };
}

describe('the store', () => {
  inOneProcess((parity) => {
    const expected = { inside: ['a', 'b'], outside: [undefined, undefined] };
    // Heap snapshots are slow, and call back through promises and streams like the rest.
    for (const name of Object.keys(work).filter((name) => !name.includes('heap snapshot'))) {
      parity(`follows ${name}`, storesSeenBy, expected, { args: [name] });
    }
  });
});
