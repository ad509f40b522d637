// Only the command sets V8's flags: a library must leave its host's alone.

/**
 * Node 20 has only a costly optimiser, which can take a quarter of a short run's CPU time. Unless
 * told otherwise, this has it wait for hotter code.
 */
export function tuneOptimiser(flags = '--interrupt-budget=2000000'): void {
  if (process.versions.node.startsWith('20.'))
    process.getBuiltinModule('node:v8').setFlagsFromString(flags);
}
