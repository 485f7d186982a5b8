'use strict';
// What the tracker knows: where the running callback's resource was made, and what holds the loop.

const { executionAsyncId } = require('../tracker/execution');
const { createTracker } = require('../tracker/tracker');
const { toFinding } = require('./finding');
const { isUsers, programStack, usersPlace } = require('./places');
const { traffic } = require('./requests');

// Beside a listening server, anything younger or shorter than these may be background work.
const SETTLED_MS = 500;
const LONG_DELAY_MS = 5000;

/** @type {Record<string, [import('./finding').Evidence['cause'], string]>} */
const KINDS = {
  Timeout: ['timer', 'timer'],
  PROCESSWRAP: ['child', 'child process'],
  WORKER: ['worker', 'worker'],
  TCPWRAP: ['socket', 'socket'],
  UDPWRAP: ['socket', 'UDP socket'],
  PIPEWRAP: ['socket', 'pipe'],
  TTYWRAP: ['handle', 'terminal'],
  MESSAGEPORT: ['handle', 'message port'],
  FSEVENTWRAP: ['handle', 'file watcher'],
  STATWATCHER: ['handle', 'file watcher'],
};

/** @typedef {ReturnType<typeof tracker.alive>[number]} Row */

const tracker = createTracker({ only: 'handles', stacks: 'handles' });

function trackResources() {
  tracker.start();
}

function placeOfCurrentResource() {
  const [resource] = tracker.chain(executionAsyncId());
  return resource && 'stack' in resource ? usersPlace(programStack(resource.stack)) : undefined;
}

/** @param {Row} row */
const isServer = ({ type, label }) => type.endsWith('SERVERWRAP') || (type === 'UDPWRAP' && !label);

/**
 * A server needs its timers and pools. What the user's code made for a request that is over, it
 * does not.
 * @param {Row} row
 */
function isLeftByRequest({ type, label, age, detail, stack }) {
  if (!label || !isUsers(programStack(stack)[0]?.file ?? '')) return false;
  const madeAt = performance.now() - age;
  for (const request of traffic.open) {
    if (request.label === label && request.arrivedAt <= madeAt + SETTLED_MS / 10) return false;
  }
  if (type !== 'Timeout') return age >= SETTLED_MS;
  const [, repeats, delay] = /^(every )?(\S+)/.exec(detail ?? '') ?? [];
  return Number(delay) >= LONG_DELAY_MS || (repeats !== undefined && age >= SETTLED_MS);
}

/** @param {Row} row */
function findingFor({ type, label, detail, stack }) {
  const [cause, name] = KINDS[type];
  const resource = detail ? `${name} ${detail}` : name;
  return toFinding({ kind: 'held', cause, request: label, resource, stack: programStack(stack) });
}

function heldOpen() {
  const holding = tracker.alive().filter(({ holdsLoop }) => holdsLoop);
  const isServing = holding.some(isServer);
  const findings = holding
    .filter((row) => Object.hasOwn(KINDS, row.type) && (!isServing || isLeftByRequest(row)))
    .map(findingFor)
    .filter(({ place }) => place !== null);
  // A child's pipes and a worker's ports go with it.
  /** @param {(typeof findings)[number]} finding */
  const lineOf = ({ place }) => `${place?.file}:${place?.line}`;
  /** @param {(typeof findings)[number]} finding */
  const isOwner = ({ cause }) => cause === 'child' || cause === 'worker';
  const owners = new Set(findings.filter(isOwner).map(lineOf));
  return findings.filter((finding) => isOwner(finding) || !owners.has(lineOf(finding)));
}

module.exports = { trackResources, placeOfCurrentResource, heldOpen };
