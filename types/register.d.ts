// Loaded for its effect: see docs/frameworks.md.
export {};
