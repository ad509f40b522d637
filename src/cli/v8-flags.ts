// Only the command sets V8's flags: a library must leave its host's alone.

/**
 * Node 20 has only a costly optimiser, which can take a quarter of a short run's CPU time. Unless
 * told otherwise, this has it wait for hotter code.
 */
export function tuneOptimiser(flags = '--interrupt-budget=2000000'): void {
  if (process.versions.node.startsWith('20.'))
    process.getBuiltinModule('node:v8').setFlagsFromString(flags);
}

/**
 * Left alone, V8 lets a heap grow to four times what is in use before it collects. A V8 after
 * Node 24's might complain of a flag that it has dropped. It holds for all threads.
 */
export function keepHeapSmall(): void {
  if (Number.parseInt(process.versions.node) > 24) return;
  process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=30');
}
