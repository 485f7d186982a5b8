'use strict';

const assert = require('node:assert');
const { Casebook } = require('../../lib/doctor/casebook');
const { toFinding } = require('../../lib/doctor/finding');

const frame = (file, line = 1) => ({ function: '', file, line, column: 1 });
const block = (fields) => ({
  event: 'block',
  start: 1000,
  duration: 300,
  label: null,
  stack: [frame('/app.js')],
  resumedAt: [],
  ...fields,
});

function reportOf(messages) {
  const casebook = new Casebook(100);
  for (const message of messages) casebook.take(message);
  return casebook.close();
}

describe("the doctor's casebook", () => {
  it('leaves out the blocks of start-up', () => {
    const loading = [frame('node:internal/modules/cjs/loader'), frame('/app.js')];
    const count = (...messages) => reportOf(messages).findings.length;
    assert.strictEqual(count(block()), 1);
    assert.strictEqual(count(block({ stack: loading })), 0);
    assert.strictEqual(count(block(), { event: 'listening', at: 1400 }), 0);
    assert.strictEqual(count({ event: 'listening', at: 1200 }, block()), 0);
    assert.strictEqual(count({ event: 'listening', at: 900 }, block()), 1);
  });

  it('counts a block once, whichever thread tells of it first', () => {
    const line = block({ event: 'unblocked', id: 1, start: 1000.01 });
    assert.strictEqual(reportOf([line, block()]).findings[0].count, 1);
    assert.strictEqual(reportOf([block(), line]).findings[0].count, 1);
  });

  it('keeps a bounded number of places and requests, and counts the rest', () => {
    const messages = Array.from({ length: 3000 }, (_, i) => {
      const stack = [frame('/app.js', i % 2 ? i : 0)];
      return {
        event: 'finding',
        finding: toFinding({ kind: 'lost', cause: 'callback', request: `GET /${i}`, stack }),
      };
    });
    const { findings, dropped } = reportOf(messages);
    assert.deepStrictEqual([findings.length, dropped], [1000, 501]);
    assert.deepStrictEqual([findings[0].count, findings[0].requests.length], [1500, 10]);
  });

  it('makes one route of many ids, but not of a few', () => {
    const loopTime = { 'GET /burn/100': 100, 'GET /burn/200': 200 };
    for (let id = 0; id < 50; id++) loopTime[`GET /users/${id}/orders`] = 3;
    assert.deepStrictEqual(Object.entries(reportOf([{ event: 'loopTime', loopTime }]).loopTime), [
      ['GET /burn/200', 200],
      ['GET /users/:id/orders', 150],
      ['GET /burn/100', 100],
    ]);
  });
});
