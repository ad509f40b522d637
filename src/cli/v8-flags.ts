// Only the command sets V8's flags: a library must leave its host's alone.

export function setV8Flags(flags: string): void {
  process.getBuiltinModule('node:v8').setFlagsFromString(flags);
}

/**
 * Node 20 has only a costly optimiser, which can take a quarter of a short run's CPU time. Unless
 * told otherwise, this has it wait for hotter code.
 */
export function tuneOptimiser(flags = '--interrupt-budget=2000000'): void {
  if (process.versions.node.startsWith('20.')) setV8Flags(flags);
}
