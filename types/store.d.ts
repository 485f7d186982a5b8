import type { EventEmitter } from 'node:events';
import type { AsyncLocalStorage } from './async_hooks';

/** The folder that holds `actx.h`, for other addons' `include_dirs`. */
export const includeDir: string;

/**
 * Names requests for the tracker and the watchdog. While either is running, `toLabel` is called
 * each time `storage` is entered; otherwise never. `null` takes the function away.
 */
export function labelRequests<T>(
  storage: AsyncLocalStorage<T>,
  toLabel: ((store: T) => string | number | null | undefined) | null,
): void;

/** Makes each listener added from now on run in the context where it was added. */
export function bindEmitter<E extends EventEmitter>(emitter: E): E;
