// Preloaded into a timed process: reports what it used, all threads together, on descriptor 3.
if (require('node:worker_threads').isMainThread) {
  process.on('exit', () => {
    const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
    const usage = { cpuMs: (userCPUTime + systemCPUTime) / 1000, peakMiB: maxRSS / 1024 };
    require('node:fs').writeSync(3, JSON.stringify(usage));
  });
}
