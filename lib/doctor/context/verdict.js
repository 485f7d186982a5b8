'use strict';
// Says whether a read was wrong for the request that it served.

/** @typedef {import('../requests').Request} Request */
/** @typedef {import('../places').Place} Place */
/**
 * @typedef {object} Read
 * @property {object} storage
 * @property {import('./storages').Entry | undefined} entry what it found
 * @property {import('../requests').Visit | undefined} visit
 * @property {import('./sites').Site} site
 */

/**
 * @param {Omit<Read, 'site'>} read
 * @param {Request} request
 * @returns {'lost' | 'crossed' | undefined}
 */
function faultIn({ storage, entry, visit }, request) {
  const own = request.entered.get(storage);
  if (entry !== undefined) {
    if (entry.request === request || own?.stores.includes(entry.store)) return undefined;
    // A newer store may have been entered for this request, by whatever ran its callback.
    const isOthers = entry.moment < request.began || entry.isBorrowed || (entry.isFirst && own);
    if (!isOthers) return undefined;
    if (entry.request !== undefined && entry.store !== undefined) return 'crossed';
  }
  // Work that outlives its request is not expected to have the store.
  if (own === undefined || !request.isOpen) return undefined;
  // Nor is code in the request's own chain that merely lies outside run().
  return visit?.request === request && visit.since < own.since ? undefined : 'lost';
}

/**
 * @param {Read} read which was wrong for the request
 * @param {Request} request
 * @param {Record<string, Place | undefined>} lines that led to it, by their role
 * @returns {import('../finding').Evidence}
 */
function evidenceAgainst(read, request, lines) {
  const { entry, site } = read;
  const common = { request: request.label, stack: site.stack };
  if (entry === undefined || faultIn(read, request) === 'lost') {
    return { ...common, kind: 'lost', cause: 'callback', lines };
  }
  const { enterWith, isBorrowed, isFirst } = entry;
  return {
    ...common,
    kind: 'crossed',
    cause: enterWith && (isBorrowed || !isFirst) ? 'enterWith' : 'callback',
    otherRequest: entry.request?.label,
    lines: { enterWith, ...lines },
  };
}

module.exports = { faultIn, evidenceAgainst };
