'use strict';

const { BoundedChannel, boundedChannel } = require('./channel/bounded');
const { Channel, channel, hasSubscribers, subscribe, unsubscribe } = require('./channel/channel');
const { followTargets } = require('./channel/port');
const { tracingChannel } = require('./channel/tracing');

module.exports = {
  BoundedChannel,
  Channel,
  boundedChannel,
  channel,
  hasSubscribers,
  subscribe,
  tracingChannel,
  unsubscribe,
};

// Another thread may be observing already.
followTargets();
