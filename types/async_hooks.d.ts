// Node 26's API on every major, whichever @types/node a project has.

export { asyncWrapProviders } from 'node:async_hooks';

export interface AsyncLocalStorageOptions<T = any> {
  /** What `getStore()` returns where no store has been entered. */
  defaultValue?: T;
  name?: string | undefined;
}

/** Holds a store until it is disposed of. */
export interface RunScope extends Disposable {
  dispose(): void;
}

export class AsyncLocalStorage<T> {
  constructor(options?: AsyncLocalStorageOptions<T>);
  /** Returns a function that calls `fn` in the current context. */
  static bind<F extends (...args: any[]) => any>(fn: F): F;
  /** Returns a function that calls any other in the current context. */
  static snapshot(): <R, Args extends any[]>(fn: (...args: Args) => R, ...args: Args) => R;
  readonly name: string;
  getStore(): T | undefined;
  /** Makes `store` current in `callback` and in all the work that it starts. */
  run<R>(store: T, callback: () => R): R;
  run<R, Args extends any[]>(store: T, callback: (...args: Args) => R, ...args: Args): R;
  /** Calls `callback` with no store. */
  exit<R, Args extends any[]>(callback: (...args: Args) => R, ...args: Args): R;
  /** Makes `store` current for the rest of the running callback. */
  enterWith(store: T): void;
  /** Makes `store` current until the scope is disposed of, as `using` does. */
  withScope(store: T): RunScope;
  /** Drops every store, including those that pending work would have seen. */
  disable(): void;
}

export interface AsyncResourceOptions {
  /** Default: `executionAsyncId()`. */
  triggerAsyncId?: number | undefined;
  /** Whether `destroy` waits for `emitDestroy()`, rather than following collection. */
  requireManualDestroy?: boolean | undefined;
}

/** Keeps the context in which it was made, for callbacks that are queued by hand. */
export class AsyncResource {
  constructor(type: string, options?: number | AsyncResourceOptions);
  static bind<F extends (this: This, ...args: any[]) => any, This>(
    fn: F,
    type?: string,
    thisArg?: This,
  ): F;
  bind<F extends (...args: any[]) => any>(fn: F, thisArg?: ThisParameterType<F>): F;
  runInAsyncScope<This, R>(
    fn: (this: This, ...args: any[]) => R,
    thisArg?: This,
    ...args: any[]
  ): R;
  emitDestroy(): this;
  asyncId(): number;
  triggerAsyncId(): number;
}

export interface HookCallbacks {
  init?(asyncId: number, type: string, triggerAsyncId: number, resource: object): void;
  before?(asyncId: number): void;
  after?(asyncId: number): void;
  destroy?(asyncId: number): void;
  promiseResolve?(asyncId: number): void;
  /** Whether the hook hears of promises. Default: true. */
  trackPromises?: boolean | undefined;
  /** Whether to leave out work that the callbacks start, so that they may log. Default: false. */
  ignoreOwn?: boolean | undefined;
}

export interface AsyncHook {
  enable(): this;
  disable(): this;
}

export function createHook(options: HookCallbacks): AsyncHook;
export function executionAsyncId(): number;
export function executionAsyncResource(): object;
export function triggerAsyncId(): number;
