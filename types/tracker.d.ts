export interface TrackerOptions {
  /** Track promises too. Default `false`. */
  promises?: boolean;
  /**
   * Keep creation stacks: for every resource, or with `'handles'` only for those that can hold the
   * process open, which costs far less. Default `false`.
   */
  stacks?: boolean | 'handles';
  /**
   * Track only what can hold the process open, and time no callbacks, which is the cheapest way to
   * have `alive()`. Not with `promises` or `trace`.
   */
  only?: 'handles';
  /** The path of a file to write a trace to, in Chrome's Trace Event format. */
  trace?: string;
  /** Told when the trace cannot be written. By default that is a process warning. */
  onError?: (error: NodeJS.ErrnoException) => void;
  /** The most resources to keep, ended ancestors included. Default 4,194,304. */
  maxResources?: number;
}

/** Milliseconds. */
export interface Times {
  total: number;
  p50: number;
  p90: number;
  p99: number;
  max: number;
}

export interface TypeStats {
  created: number;
  alive: number;
  callbacks: number;
  /** From a resource's creation, or the end of its last callback, to its next callback. */
  wait: Times;
  /** In callbacks, less the scopes nested in them. */
  run: Times;
}

export interface LoopStats {
  turns: number;
  /** Milliseconds. */
  busy: number;
  /** Milliseconds. */
  idle: number;
  /** How long each turn kept the loop from looking for new events. */
  lag: Times;
}

export interface LabelTotals {
  requests: number;
  created: number;
  alive: number;
  callbacks: number;
  /** Milliseconds. */
  wait: number;
  /** Milliseconds. */
  run: number;
}

export interface CreationFrame {
  function: string;
  file: string;
  line: number;
  column: number;
}

export interface Ancestor {
  /** 0 for what was open before `start()`. */
  id: number;
  type: string;
  triggerId: number;
  /** Milliseconds since it was created, or since `start()` if it is older. */
  age: number;
  label: string | undefined;
  /** Innermost first. Rows with the same stack share the array. */
  stack: CreationFrame[] | undefined;
}

export interface Resource extends Ancestor {
  holdsLoop: boolean;
  /** The address, path or delay, where there is one. */
  detail: string | undefined;
}

export interface Gap {
  gap: true;
  /** How many ancestors are left out, if that is known. */
  skipped: number | undefined;
}

export interface TrackerUsage {
  /** Those alive, and the ended ones kept for `chain()`. */
  resources: number;
  /** Taken by those resources and their stacks. */
  bytes: number;
  droppedResources: number;
  droppedEvents: number;
  droppedStacks: number;
  droppedSlices: number;
}

export interface Tracker extends Disposable {
  /** Starts from nothing, also after `stop()`. Does nothing while running. */
  start(): this;
  /** Finishes the trace. The other methods go on to answer as of this moment. */
  stop(): this;
  /** Figures for each type of resource, and the loop's under `loop`. */
  stats(): { loop: LoopStats } & Record<string, TypeStats>;
  /** Totals for each label that `labelRequests` gave. Those past 1,000 share `(other)`. */
  labels(): Record<string, LabelTotals>;
  /** Oldest first. */
  alive(): Resource[];
  /** The resource, its nearest 64 causes and the root. Empty if the id is not known. */
  chain(id: number): (Ancestor | Gap)[];
  usage(): TrackerUsage;
}

export function createTracker(options?: TrackerOptions): Tracker;
