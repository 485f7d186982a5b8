export * from './async_hooks';
export * from './diagnostics_channel';
export * from './store';
export * from './tracker';
export * from './channel';
export * from './watch';
