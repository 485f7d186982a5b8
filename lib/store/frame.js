'use strict';
// A frame is an immutable set of (key, value) entries: a binary tree in which the bits of a key's
// index, lowest first, lead to its entry, and any node on the way may hold it. One storage makes
// one node; a thousand make a path of ten. An entry that is replaced is gone from the new frame, so
// a frame pins no shadowed value and does not grow with nesting.
//
// The slot holds one of three things: undefined, a frame, or a Map that belongs to Node's own
// storages or to another copy of actx and has our frame as one entry. Call any of these a *context*.

const native = require('../native');

/** One storage's identity from when it is entered until it is disabled. */
class Key {
  /** @param {number} index unique among living storages */
  constructor(index) {
    this.index = index;
    /** Whether C still wants to hear of new frames with this key: see src/store/keys.h. */
    this.watched = index > 0;
  }

  /** @type {(context: Context, value: unknown) => Context} */
  addTo(context, value) {
    return withEntry(context, this, value);
  }
}

/** Holds the request's record in a frame, and names our entry in a Map. */
const RECORD = new Key(0);

// src/store/records.c reads these fields by name.
class Frame {
  /**
   * @param {Key} key
   * @param {unknown} value
   * @param {Frame | undefined} left
   * @param {Frame | undefined} right
   */
  constructor(key, value, left, right) {
    this.key = key;
    this.value = value;
    this.left = left;
    this.right = right;
  }

  // Node's storages take whatever is in the slot for a Map, and use this much of it.

  has() {
    return false;
  }

  get() {}

  disable() {}

  [Symbol.iterator]() {
    return [[RECORD, this]].values();
  }
}

/** Profilers read Node's entries natively, so a context that has any stays a real Map. */
class MixedContext extends Map {
  /** @param {unknown} storage one of Node's */
  disable(storage) {
    this.delete(storage);
  }
}

/** @typedef {Frame | Map<unknown, any> | undefined} Context */

/**
 * V8 turns this into one comparison, and `instanceof` into a loop.
 * @param {NonNullable<Context>} context
 * @returns {context is Frame}
 */
const isFrame = (context) => context.constructor === Frame;

/**
 * @param {Context} context
 * @returns {Frame | undefined}
 */
function frameOf(context) {
  return context === undefined || isFrame(context) ? context : context.get(RECORD);
}

/**
 * @param {Map<unknown, unknown>} others
 * @param {Frame | undefined} frame
 */
function mix(others, frame) {
  const mixed = new MixedContext();
  for (const entry of others) mixed.set(entry[0], entry[1]);
  return mixed.set(RECORD, frame);
}

/**
 * @param {Context} context
 * @param {Key} key
 * @returns {Frame | undefined} the node that holds the key's entry
 */
function find(context, key) {
  let node = frameOf(context);
  for (let path = key.index; node !== undefined && node.key !== key; path >>= 1) {
    node = path & 1 ? node.right : node.left;
  }
  return node;
}

/** @param {Frame} node is new */
function watch(node) {
  const { key } = node;
  if (key.watched && node.value !== undefined) key.watched = native.keys.watch(key.index, node);
  return node;
}

/** @type {(root: Frame, key: Key) => void} */
function watchPath(root, key) {
  for (let node = watch(root), path = key.index; node.key !== key; path >>= 1) {
    node = watch(/** @type {Frame} */ (path & 1 ? node.right : node.left));
  }
}

/**
 * Copies the path to the key's place. Another key with its index is a disabled or collected
 * storage's, and gives way.
 * @param {Frame} root holds some other storage's entry
 * @param {Key} key
 * @param {unknown} value
 */
function insertBelow(root, key, value) {
  const { index } = key;
  const copy = new Frame(root.key, root.value, root.left, root.right);
  // A call into C from inside the loop, however seldom made, would double its cost.
  let watched = root.key.watched;
  for (let parent = copy, path = index; ; path >>= 1) {
    const old = path & 1 ? parent.right : parent.left;
    const isPlace = old === undefined || old.key.index === index;
    const node = isPlace
      ? new Frame(key, value, old?.left, old?.right)
      : new Frame(old.key, old.value, old.left, old.right);
    if (path & 1) parent.right = node;
    else parent.left = node;
    if (node.key.watched === true) watched = true;
    if (isPlace) break;
    parent = node;
  }
  if (watched === true) watchPath(copy, key);
  return copy;
}

/**
 * @param {Frame} node holds the key, or has it below
 * @param {number} path
 * @param {Key} key
 * @returns {Frame | undefined}
 */
function remove(node, path, key) {
  let { left, right } = node;
  // A child's entry may always move up, since its path leads through here.
  const kept = node.key === key ? (left ?? right) : node;
  if (kept === undefined) return undefined;
  const goesRight = kept === node ? path & 1 : kept === right;
  const removed = kept === node ? key : kept.key;
  if (goesRight) right = remove(/** @type {Frame} */ (right), path >> 1, removed);
  else left = remove(/** @type {Frame} */ (left), path >> 1, removed);
  return watch(new Frame(kept.key, kept.value, left, right));
}

/**
 * @param {Context} context
 * @param {Key} key
 * @param {unknown} value
 * @returns {Context}
 */
function withEntry(context, key, value) {
  const root = frameOf(context);
  let frame;
  if (root === undefined || root.key.index === key.index) {
    frame = new Frame(key, value, root?.left, root?.right);
    if (key.watched === true) watch(frame);
  } else {
    frame = insertBelow(root, key, value);
  }
  return root === context ? frame : mix(/** @type {Map<unknown, unknown>} */ (context), frame);
}

/**
 * Returns `context` with the key as `source` has it, which may be not at all.
 * @param {Context} context
 * @param {Key} key
 * @param {Context} source
 * @returns {Context}
 */
function withEntryFrom(context, key, source) {
  const entry = find(source, key);
  if (entry !== undefined) return withEntry(context, key, entry.value);
  if (context === undefined || find(context, key) === undefined) return context;
  const frame = remove(/** @type {Frame} */ (frameOf(context)), key.index, key);
  return isFrame(context) ? frame : mix(context, frame);
}

module.exports = { Key, RECORD, find, withEntry, withEntryFrom };
