'use strict';

const { BoundedChannel, boundedChannel } = require('./channel/bounded');
const { Channel, channel, hasSubscribers, subscribe, unsubscribe } = require('./channel/channel');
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
