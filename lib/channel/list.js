'use strict';

const { channel, recount } = require('./channel');
const coreNames = require('./core-names');
const { entries } = require('./directory');
const { names } = require('./port');

function listChannels() {
  /** @type {import('../../types/channel').ChannelInfo[]} */
  const strings = [];
  /** @type {typeof strings} */
  const symbols = [];
  for (const name of coreNames) channel(name);
  for (const [name, entry] of entries) {
    const alive = entry.deref();
    if (alive === undefined) continue;
    recount(alive);
    if (typeof name === 'symbol') {
      symbols.push({ name, subscribers: entry.count, subscribersElsewhere: 0, dropped: 0 });
    }
  }
  names.forEach((name, subscribers, subscribersElsewhere, dropped) => {
    strings.push({ name, subscribers, subscribersElsewhere, dropped });
  });
  return strings.concat(symbols);
}

module.exports = { listChannels };
