// The API is Node 26's on every major, so with that major's @types/node the types are the same.
export * from 'node:diagnostics_channel';
