'use strict';

const work = require('../fixtures/work');
const { inOneProcess } = require('../support/parity');

/** Two requests do the same job at once, and code outside both starts a turn after each. */
async function storesSeenBy({ AsyncLocalStorage }, name, enters) {
  const job = require('../fixtures/work')[name];
  const [request, scratch] = [new AsyncLocalStorage(), new AsyncLocalStorage()];
  const outside = [];
  const seenBy = async (id) => {
    const seen = await new Promise((resolve) => {
      request.run(id, job, () => {
        resolve(request.getStore());
        if (enters) scratch.enterWith(id);
      });
    });
    await new Promise((resolve) => setImmediate(resolve));
    outside.push(request.getStore() ?? scratch.getStore());
    return seen;
  };
  return { inside: await Promise.all(['a', 'b'].map(seenBy)), outside };
}

// Heap snapshots are slow, and call back through promises and streams like the rest.
const JOBS = Object.keys(work).filter((name) => !name.includes('heap snapshot'));

/** Node 20 has a leaner carrier until the first enterWith() or AsyncResource, so these come after. */
const MAKES_RESOURCE = /Microtask|AsyncResource|Blob|waits for a socket|HTTP\/2|fetch/;

describe('the store', () => {
  inOneProcess((parity) => {
    const expected = { inside: ['a', 'b'], outside: [undefined, undefined] };
    for (const name of JOBS.filter((name) => !MAKES_RESOURCE.test(name))) {
      parity(`follows ${name}`, storesSeenBy, expected, { args: [name, false] });
    }
    for (const name of JOBS) {
      const title = `follows ${name}, and keeps enterWith() inside it`;
      parity(title, storesSeenBy, expected, { args: [name, true] });
    }
  });
});
