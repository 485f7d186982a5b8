'use strict';
// Which resource is running. Node knows of its own; promise jobs are known only here.

const builtin = require('../builtin').asyncHooks;
const { kTriggerId } = require('../store/id-symbols');
const { construction } = require('../store/resource');

const { executionAsyncId: nodeAsyncId, triggerAsyncId: nodeTriggerId } = builtin;
/** @type {() => any} */
const nodeResource = builtin.executionAsyncResource;

const NO_JOB = -1;

/** The promise job in progress. Node's id is `nodeId` until one of its scopes is entered inside. */
const job = {
  /** @type {any} */
  promise: undefined,
  id: 0,
  nodeId: NO_JOB,
  /** Whether a resource has ever been given a job as its trigger. */
  hasTriggered: false,
};

/** @type {(typeof job)[]} A vm context with its own microtask queue can run jobs inside a job. */
const outerJobs = [];

/** @type {(promise: unknown, id: number) => void} */
function enterJob(promise, id) {
  if (job.promise !== undefined) outerJobs.push({ ...job });
  job.promise = promise;
  job.id = id;
  job.nodeId = nodeAsyncId();
}

/** @param {unknown} promise whose job may have begun before anyone was listening */
function leaveJob(promise) {
  if (job.promise !== promise) return;
  job.promise = undefined;
  job.nodeId = NO_JOB;
  if (outerJobs.length > 0) Object.assign(job, outerJobs.pop(), { hasTriggered: true });
}

function isInJob() {
  return job.promise !== undefined;
}

function executionAsyncId() {
  const id = nodeAsyncId();
  return isInJob() && id === job.nodeId ? job.id : id;
}

/** @returns {object} */
function executionAsyncResource() {
  return nodeAsyncId() === job.nodeId ? job.promise : nodeResource();
}

/** @returns {number} */
function triggerAsyncId() {
  if (nodeAsyncId() === job.nodeId) return job.promise[kTriggerId];
  return job.hasTriggered ? (nodeResource()[kTriggerId] ?? nodeTriggerId()) : nodeTriggerId();
}

/**
 * Node names whatever surrounds a job as the trigger of a resource made inside it.
 * @param {any} resource
 * @param {number} triggerId as Node gave it
 */
function correctTrigger(resource, triggerId) {
  if (!isInJob() || triggerId !== job.nodeId || triggerId !== nodeAsyncId()) return triggerId;
  if (construction.isRoot && resource instanceof builtin.AsyncResource) return triggerId;
  job.hasTriggered = true;
  return (resource[kTriggerId] = job.id);
}

module.exports = {
  enterJob,
  leaveJob,
  isInJob,
  correctTrigger,
  executionAsyncId,
  executionAsyncResource,
  triggerAsyncId,
};
