'use strict';
// What a storage must tell the carrier, on the Nodes that need one.

const { shared } = require('../shared');
const { nodeCarriesSlot } = require('./slot');

/** @type {typeof import('./carrier') | undefined} */
let carrier;

function startCarrying() {
  if (nodeCarriesSlot) return;
  carrier ??= shared('carrier.1', () => require('./carrier'));
  carrier.start();
}

function enteredForGood() {
  carrier?.enteredForGood();
}

function keepContextForRequests() {
  if (!nodeCarriesSlot) shared('carrier.1', () => require('./carrier')).keepContextForRequests();
}

module.exports = { startCarrying, enteredForGood, keepContextForRequests };
