// Every command and library call, on a small input and on one a hundred times larger.
// `node bench/scale.bench.js AREA [TEXT]` runs one file of `scale/`, or its cases whose name holds TEXT.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { NO_TRACKING, printTable } from './measure.js';

const folder = join(import.meta.dirname, 'scale');
const [area, part = ''] = process.argv.slice(2);

function time(url, index, factor) {
  const { status, output } = spawnSync(
    process.execPath,
    [join(import.meta.dirname, 'scale-case.js'), url, index, factor],
    { stdio: ['ignore', 'ignore', 'inherit', 'pipe'], env: { ...process.env, ...NO_TRACKING } },
  );
  if (status !== 0) throw new Error(`Case ${index} of ${url} failed at ${factor}×.`);
  return JSON.parse(output[3]);
}

for (const file of area ? [`${area}.js`] : readdirSync(folder)) {
  const url = pathToFileURL(join(folder, file)).href;
  const rows = (await import(url)).default.flatMap(({ name, size, unit }, index) => {
    if (!name.includes(part)) return [];
    const [small, large] = [time(url, index, 1), time(url, index, 100)];
    return {
      job: name,
      'small input': `${size.toLocaleString('en')} ${unit}`,
      'wall ms': small.wallMs,
      'at 100×': large.wallMs,
      'CPU ms': small.cpuMs,
      'CPU at 100×': large.cpuMs,
      'peak MiB at 100×': large.peakMiB,
    };
  });
  printTable(file.replace('.js', ''), rows);
}
