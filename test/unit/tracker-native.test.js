'use strict';

const assert = require('node:assert');
const native = require('../../lib/native').tracker;

describe("the tracker's native methods", () => {
  const owner = {};
  let serial;
  beforeEach(() => {
    serial = native.start(owner, 100, () => {});
    for (const name of ['(untracked)', 'PROMISE']) native.define(serial, name, false, true);
  });
  afterEach(() => native.discard(serial));

  const drain = (events, objects = []) =>
    native.drain(serial, new Float64Array(events), events.length, objects);

  it('throw for a tracker that is not there', () => {
    for (const name of Object.keys(native)) {
      if (name === 'handles') continue;
      assert.throws(() => native[name]('1'), { code: 'ERR_INVALID_ARG_TYPE' }, name);
      if (name === 'start' || name === 'discard') continue;
      assert.throws(() => native[name](-1), { code: 'ERR_INVALID_STATE' }, name);
    }
  });

  it('refuse events from a wrong, short or detached buffer, or after stop()', () => {
    const events = new Float64Array(4);
    assert.throws(() => native.drain(serial, new Uint8Array(32), 4, []), TypeError);
    assert.throws(() => native.drain(serial, events, 8, []), RangeError);
    structuredClone(events.buffer, { transfer: [events.buffer] });
    assert.throws(() => native.drain(serial, events, 4, []), RangeError);
    native.stop(serial);
    assert.throws(() => drain([]), { code: 'ERR_INVALID_STATE' });
  });

  it('count the events that make no sense', () => {
    const init = [8, 5, 1, NaN];
    const unknownType = [800, 6, 1, 0];
    const unknownKind = [7, 5, 1, 0];
    const strays = [2, Infinity, -1, 0, 3, 1e300, 0, 0, 4, 2 ** 32 - 1, 0, 0];
    drain([...init, ...init, ...unknownType, ...unknownKind, ...strays]);
    const { resources, droppedEvents } = native.usage(serial);
    assert.deepStrictEqual([resources, droppedEvents], [1, 4]);
  });

  it('give percentiles within 3.2% over the whole range', () => {
    for (let nanoseconds = 1; nanoseconds < 1e15; nanoseconds = Math.ceil(nanoseconds * 1.7)) {
      const callback = (duration) => [1, 5, 1, 0, 2, 5, 1 + duration, 0];
      native.discard(serial);
      serial = native.start(owner, 100, () => {});
      for (const name of ['(untracked)', 'PROMISE']) native.define(serial, name, false, false);
      drain([0, nanoseconds, nanoseconds * 3].flatMap(callback));
      const { p50, max } = native.types(serial)[0].run;
      assert.ok(Math.abs((p50 * 1e6) / nanoseconds - 1) <= 0.032, `${nanoseconds}`);
      assert.strictEqual(max, (nanoseconds * 3) / 1e6);
    }
  });

  it('outlive a callback that discards the tracker', () => {
    drain([8, 5, 1, 0, 8, 6, 1, 5], [owner, owner]);
    let asked;
    native.sweep(serial, (objects) => {
      native.discard(serial);
      asked = objects;
      return [5, 6];
    });
    assert.deepStrictEqual(asked, [owner, owner]);
    assert.throws(() => native.usage(serial), { code: 'ERR_INVALID_STATE' });
  });
});
