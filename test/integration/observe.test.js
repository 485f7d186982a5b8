'use strict';

const assert = require('node:assert');
const builtin = require('node:diagnostics_channel');
const fc = require('fast-check');
const { channel, hasSubscribers, listChannels, observe, subscribe, unsubscribe } = require('actx');
const coreNames = require('../../lib/channel/core-names');
const { runProgram } = require('../support/program');

/** The names that an observer of `pattern` hears while `act` runs. */
function namesHeard(pattern, act) {
  const heard = [];
  const observer = observe(pattern, (_, name) => heard.push(name));
  try {
    act();
  } finally {
    observer[Symbol.dispose]();
  }
  return heard;
}

describe('observe()', () => {
  it('hears matching channels made before and after, until it is stopped', async () => {
    const log = [];
    const before = channel('shop.order');
    const observer = observe('shop.*', (...args) => log.push(args));
    const channels = [
      before,
      channel('shop.cart'),
      builtin.channel('shop.stock'),
      channel('shops'),
    ];
    channels.forEach((each, i) => each.publish(i));
    await observer.ready;
    observer.stop();
    observer.stop();
    assert.deepStrictEqual(log, [
      [0, 'shop.order', 0],
      [1, 'shop.cart', 0],
      [2, 'shop.stock', 0],
    ]);
    assert(channels.every((each) => !each.hasSubscribers));
    assert(!channel('shop.later').hasSubscribers);
  });

  it('takes any exact name, even of an older channel that only Node knows', () => {
    for (const name of ['older', 'older*', Symbol('older'), 'o'.repeat(100_000)]) {
      const older = builtin.channel(name);
      assert.deepStrictEqual(
        namesHeard(name, () => older.publish()),
        [name],
      );
    }
  });

  it('matches as a regular expression with .* for each star would', () => {
    const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
    const letters = ['a', 'b', '\0', '\n', '\ud800', '*'];
    const property = fc.property(text(...letters, '*'), text(...letters), (pattern, name) => {
      const isMatch = new RegExp(`^${pattern.replaceAll('*', '.*')}$`, 's').test(name);
      const heard = namesHeard(`~${pattern}`, () => channel(`~${name}`).publish());
      assert.deepStrictEqual(heard, isMatch ? [`~${name}`] : []);
    });
    fc.assert(property, { seed: 4, numRuns: 500 });
  });

  it('finishes on a pattern that would make a backtracking matcher explode', () => {
    const [miss, hit] = ['a'.repeat(5000), `${'a'.repeat(5000)}b`];
    const publishBoth = () => [miss, hit].forEach((name) => channel(name).publish());
    assert.deepStrictEqual(namesHeard(`${'a*'.repeat(500)}b`, publishBoth), [hit]);
  });

  it('refuses bad arguments, and then subscribes to nothing', () => {
    const calls = {
      ERR_INVALID_ARG_TYPE: [
        [/bad/, Date],
        ['bad', null],
        ['bad', Date, null],
        ['bad', Date, { threads: 1 }],
        ['bad', Date, { onDrop: true }],
        [Symbol(), Date, { threads: true }],
      ],
      ERR_OUT_OF_RANGE: [
        ['bad', Date, { maxMessages: 0 }],
        ['bad', Date, { maxBytes: NaN }],
      ],
      ERR_INVALID_ARG_VALUE: [['*'.repeat(1025), Date]],
    };
    for (const [code, list] of Object.entries(calls)) {
      for (const args of list) assert.throws(() => observe(...args), { code });
    }
    assert(!hasSubscribers('bad'));
  });

  it("changes Node's Channel only while a pattern is observed", async () => {
    const changes = await runProgram(({ observe, subscribe }) => {
      const { prototype } = require('node:diagnostics_channel').Channel;
      const isChanged = () => Object.hasOwn(prototype, 'name');
      subscribe('exact', Date);
      observe('exact', Date);
      const log = [isChanged()];
      for (const observer of [observe('a*', Date), observe('b*', Date)]) {
        log.push(isChanged());
        observer.stop();
      }
      return [...log, isChanged()];
    });
    assert.deepStrictEqual(changes, [false, true, true, false]);
  });

  it("leaves Node's channels to live and die as they would have", async () => {
    const alive = await runProgram(async ({ observe }) => {
      const { setImmediate: turn } = require('node:timers/promises');
      const { channel, subscribe } = require('node:diagnostics_channel');
      const references = [];
      for (const waits of [false, true]) {
        const observer = observe('life.*', Date);
        for (const use of ['kept', 'unused']) {
          references.push(new WeakRef(channel(`life.${use}.${waits}`)));
        }
        subscribe(`life.kept.${waits}`, Date);
        if (waits) await turn();
        observer.stop();
      }
      for (let i = 0; i < 15; i++) await turn().then(() => globalThis.gc());
      return references.map((reference) => reference.deref()?.name);
    });
    assert.deepStrictEqual(alive, ['life.kept.false', undefined, 'life.kept.true', undefined]);
  });

  it('hears http, net, fetch and workers, and lets its listener log', async () => {
    const heard = await runProgram(async ({ observe }) => {
      const { once } = require('node:events');
      const { Worker } = require('node:worker_threads');
      const server = require('node:http').createServer((_, response) => response.end());
      const heard = [];
      observe('*', (_, name) => console.log(heard.push(name)));
      await once(server.listen(0, '127.0.0.1'), 'listening');
      await fetch(`http://127.0.0.1:${server.address().port}`);
      server.close().closeAllConnections();
      await once(new Worker('', { eval: true }), 'exit');
      return heard;
    });
    const expected = ['http.server.request.start', 'net.server.socket', 'undici:request:create'];
    for (const name of [...expected, 'tracing:net.server.listen:asyncEnd', 'worker_threads']) {
      assert.strictEqual(heard.filter((each) => each === name).length, 1, name);
    }
  });

  it("knows every channel that is named in this Node's sources", async () => {
    const named = await runProgram(() => {
      const sources = Object.values(process.binding('natives')).join('\n');
      const calls = sources.matchAll(/\b(channel|tracingChannel)\(['"]([\w.:]+)['"]\)/g);
      return [...calls].map(([, call, name]) =>
        call === 'channel' ? name : `tracing:${name}:end`,
      );
    });
    assert(named.includes('http.server.request.start') && named.includes('undici:request:create'));
    assert.deepStrictEqual(
      named.filter((name) => !coreNames.includes(name)),
      [],
    );
  });
});

describe('listChannels()', () => {
  const rowOf = (name) => listChannels().find((row) => row.name === name);

  it('counts subscribers of both kinds', () => {
    for (const name of ['listed', Symbol('listed')]) {
      const kept = channel(name);
      const row = (subscribers) => ({ name, subscribers, subscribersElsewhere: 0, dropped: 0 });
      assert.deepStrictEqual(rowOf(name), row(0));
      subscribe(name, Date);
      subscribe(name, Date);
      builtin.subscribe(name, Date);
      assert.deepStrictEqual(rowOf(name), row(3));
      while (unsubscribe(kept.name, Date));
      assert.deepStrictEqual(rowOf(name), row(0));
    }
  });

  it("has odd names intact and in order, and core's, but no pattern", () => {
    const odd = ['odd\0a', 'odd\0b', 'odd\n', 'odd"', 'odd\ud800', 'odd\udc00', 'odd\ufffd'];
    const kept = odd.toReversed().map((name) => channel(name));
    namesHeard('odd*', () => {
      const names = listChannels().map(({ name }) => name);
      assert.deepStrictEqual(
        names.filter((name) => String(name).startsWith('odd')),
        odd,
      );
      assert(names.includes('http.client.request.start'));
    });
    assert.strictEqual(kept.length, odd.length);
  });

  it('forgets unused channels', async () => {
    const counts = await runProgram(async ({ channel, listChannels }) => {
      const count = () => listChannels().filter(({ name }) => name.startsWith('many')).length;
      for (let i = 0; i < 20_000; i++) channel(`many${i % 5000}`);
      const before = count();
      for (let i = 0; i < 50 && count() > 0; i++) {
        await new Promise(setImmediate);
        globalThis.gc();
        await new Promise(setImmediate);
      }
      return [before, count()];
    });
    assert.deepStrictEqual(counts, [5000, 0]);
  });
});
