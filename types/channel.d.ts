export interface ChannelInfo {
  name: string | symbol;
  /** On this thread, whether they subscribed through actx or through Node's module. */
  subscribers: number;
  /** On all other threads. */
  subscribersElsewhere: number;
  /** Messages from native code that found a thread's queue full. */
  dropped: number;
}

/** The channels that actx knows of in this process, in order of name, with symbols last. */
export function listChannels(): ChannelInfo[];

export interface MessageLosses {
  /** Found the queue full. */
  dropped: number;
  /** Could not be structured-cloned. */
  uncloneable: number;
}

export interface ObserveOptions {
  /** Also hear every other thread that has loaded actx. Default: `false`. */
  threads?: boolean;
  /** How many messages from other threads may be queued. Default: 1,000,000. */
  maxMessages?: number;
  /** How many bytes they may take together. Default: 256 MiB. */
  maxBytes?: number;
  /** Told what has been lost since it was last called. Without it, the first loss is a warning. */
  onDrop?: (losses: MessageLosses) => void;
}

/** Its counts are totals since `observe()` was called. */
export interface Observer extends Readonly<MessageLosses>, Disposable {
  /** Resolves once every other thread is forwarding. Reading it keeps this thread alive until then. */
  readonly ready: Promise<void>;
  stop(): void;
}

/** Subscribes to every channel that matches `pattern`, in which `*` stands for any text. */
export function observe<Message = unknown>(
  pattern: string,
  listener: (message: Message, name: string, threadId: number) => void,
  options?: ObserveOptions,
): Observer;
export function observe<Message = unknown>(
  name: symbol,
  listener: (message: Message, name: symbol, threadId: number) => void,
  options?: { threads?: false },
): Observer;
