const CALM_BYTES = 110 * 2 ** 20;

let isWatching = true;

/**
 * V8 lets a heap grow fourfold before it collects, which traffic that is wrong in ever new ways
 * would turn into hundreds of megabytes. Collecting sooner costs time, so it waits for the need.
 */
export function watchMemory(): void {
  if (!isWatching || process.memoryUsage.rss() < CALM_BYTES) return;
  isWatching = false;
  process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=20');
}
