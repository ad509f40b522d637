// Inference beside reading and JSON.parse alone, whole process.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { CLI, median, printTable, scratchFolder, SHARED, timeNode } from './measure.js';

const MEGABYTES = Number(process.env.BENCH_MB ?? 100);
const PARSE_ALONE = `
  let rest = '';
  for await (const text of fs.createReadStream(process.argv[1], { encoding: 'utf8', highWaterMark: 2 ** 18 })) {
    const lines = (rest + text).split('\\n');
    rest = lines.pop();
    for (const line of lines) JSON.parse(line);
  }`;

const folder = scratchFolder();
const rows = ['small', 'medium', 'large'].map((workload) => {
  const maker = join(SHARED, 'tools/make-traffic.mjs');
  execFileSync(process.execPath, [
    maker,
    workload,
    '--mb',
    MEGABYTES,
    '--rate',
    0,
    '--out',
    folder,
  ]);
  const file = join(folder, `${workload}.jsonl`);
  const runs = [1, 2, 3].map(() => ({
    ours: timeNode([CLI, 'infer', file, '--json']),
    parse: timeNode(['--input-type=module', '-e', PARSE_ALONE, file]),
  }));
  const speed = (name) => (MEGABYTES * 1000) / median(runs.map((run) => run[name].cpuMs));
  return {
    workload,
    'infer, MB per CPU s': speed('ours'),
    'JSON.parse alone': speed('parse'),
    ratio: speed('ours') / speed('parse'),
    'peak MiB': runs[0].ours.peakMiB,
  };
});
printTable(`Inference, ${MEGABYTES} MB`, rows);
