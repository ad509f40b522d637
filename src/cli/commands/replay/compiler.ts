/**
 * On Node 20, optimising takes a fifth of a run's CPU time. The scanner gains nothing from peeled
 * loops, and the code that only explains a rare violation is not worth optimising.
 */
export function spareCompiler(): void {
  if (!process.versions.node.startsWith('20.')) return;
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--no-turbo-loop-peeling --interrupt-budget=400000');
}
