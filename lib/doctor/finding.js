'use strict';
// The shape of one finding, as channels carry it and as the report groups it.

const { FIXES } = require('./fixes');
const { usersPlace } = require('./places');

/** @typedef {import('./places').Place} Place */
/**
 * @typedef {object} Evidence
 * @property {'lost' | 'crossed' | 'blocked' | 'held'} kind
 * @property {keyof FIXES} cause
 * @property {Place[]} stack
 * @property {string | null} [request]
 * @property {string} [otherRequest] whose store was read
 * @property {Record<string, Place | undefined>} [lines] that led to it, by their role
 * @property {number} [duration] of a block
 * @property {boolean} [ended] whether the block did
 * @property {string} [resource] that holds the process
 */
/** @typedef {ReturnType<typeof toFinding>} Finding */

/** @param {Evidence} evidence */
function toFinding({ kind, cause, request, stack, lines = {}, ...rest }) {
  return {
    kind,
    cause,
    request: request ?? null,
    ...rest,
    place: usersPlace(stack) ?? stack.at(0) ?? null,
    via: Object.entries(lines).flatMap(([role, place]) => (place ? [{ role, ...place }] : [])),
    stack,
    fix: FIXES[cause],
  };
}

module.exports = { toFinding };
