// Only the command sets V8's flags: a library must leave its host's alone.

/**
 * Node 20 has only a costly optimiser. Having it wait for hotter code saves a quarter of a large
 * proof's CPU time, and two fifths of a large diff's.
 */
export function tuneOptimiser(budget = 2_000_000): void {
  if (!process.versions.node.startsWith('20.')) return;
  process.getBuiltinModule('node:v8').setFlagsFromString(`--interrupt-budget=${budget}`);
}

/**
 * Left alone, V8 lets a heap grow to four times what is in use before it collects. A V8 after
 * Node 24's might complain of a flag that it has dropped. It holds for all threads.
 */
export function keepHeapSmall(): void {
  if (Number.parseInt(process.versions.node) > 24) return;
  process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=30');
}
