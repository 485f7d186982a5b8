// The API is Node 26's on every major, so with that major's @types/node the types are the same.
export * from 'node:diagnostics_channel';

import type * as node from 'node:diagnostics_channel';

// @types/node has this class as an interface alone.
export type BoundedChannel<Context extends object = object, Store = Context> = node.BoundedChannel<
  Context,
  Store
>;
export const BoundedChannel: new <Context extends object = object, Store = Context>(
  nameOrChannels: string | node.BoundedChannelCollection<Context, Store>,
) => BoundedChannel<Context, Store>;
