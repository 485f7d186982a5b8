export interface BlockFrame {
  /** Empty for an anonymous function. */
  function: string;
  file: string;
  line: number;
  column: number;
}

/** What `onBlock` and the `actx.block` channel get once a block has ended. */
export interface Block {
  /** When it began, in milliseconds since the epoch. */
  start: number;
  /** In milliseconds. */
  duration: number;
  /** The request that took most of it: see `labelRequests`. */
  label: string | null;
  /** Taken during the block, innermost first. Empty for a native call such as `execSync`. */
  stack: BlockFrame[];
  /** For a native call, the stack where JavaScript went on after it. Otherwise empty. */
  resumedAt: BlockFrame[];
}

export interface WatchOptions {
  /** The shortest block to report, in milliseconds. Default 100. */
  threshold?: number;
  onBlock?: (block: Block) => void;
  /** Keeps loop time per label. A number is the milliseconds between samples; `true` is 5. */
  sample?: boolean | number;
  /** A descriptor, or a file to append to, for JSON lines written while the loop is blocked. */
  output?: number | string | URL;
  /** Repeats an ongoing block and the loop time in `output` this often, in milliseconds. */
  outputInterval?: number;
}

export interface LoopWatcher extends Disposable {
  /** How many blocks and output lines were lost to a full buffer or a failed write. */
  readonly dropped: number;
  /** Milliseconds of loop time by label. Needs `sample`, and works after `stop()` too. */
  loopTime(): Record<string, number>;
  /** Reports the blocks not yet delivered, the one in progress included, and ends the thread. */
  stop(): void;
}

/** Watches this thread's event loop from another thread. It does not keep the process alive. */
export function watchLoop(options?: WatchOptions): LoopWatcher;
