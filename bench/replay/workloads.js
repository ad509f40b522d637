import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { SHARED } from '../measure.js';
import { writeFleet } from './fleet.js';

const ROUTES = {
  small: { from: 'orchestrator-agent', to: 'billing-agent', type: 'billing.request' },
  medium: { from: 'planner-agent', to: 'worker-agent', type: 'task.handoff' },
  large: { from: 'research-agent', to: 'review-agent', type: 'transcript.review' },
};

function oneRoute(size, ...options) {
  return (file, megabytes) => {
    const [tool, out] = [join(SHARED, 'tools/make-traffic.mjs'), dirname(file)];
    const args = [tool, size, '--mb', megabytes, '--out', out, ...options];
    renameSync(JSON.parse(execFileSync(process.execPath, args)).file, file);
    return [
      { ...ROUTES[size], accepts: JSON.parse(readFileSync(join(out, `${size}.schema.json`))) },
    ];
  };
}

const fleet = (options) => (file, megabytes) => writeFleet(file, { megabytes, ...options });

export const WORKLOADS = {
  small: oneRoute('small'),
  medium: oneRoute('medium'),
  large: oneRoute('large'),
  '40-routes': fleet({ routes: 40 }),
  '40-routes-zod': fleet({ routes: 40, isZod: true, isRecorded: true }),
  'small-shuffled': oneRoute('small', '--style', 'shuffled'),
  'medium-shuffled': oneRoute('medium', '--style', 'shuffled'),
  'small-python': oneRoute('small', '--style', 'python'),
  'large-python': oneRoute('large', '--style', 'python'),
  'small-20%': oneRoute('small', '--rate', '0.2'),
  'medium-20%': oneRoute('medium', '--rate', '0.2'),
  'large-20%': oneRoute('large', '--rate', '0.2'),
};

/** Writes traffic.jsonl, the published schemas, and the receivers' schemas by type for the peers. */
export function writeWorkload(name, folder, megabytes) {
  const write = (path, content) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), JSON.stringify(content));
  };
  mkdirSync(folder, { recursive: true });
  const routes = WORKLOADS[name](join(folder, 'traffic.jsonl'), megabytes);
  for (const { from, to, type, accepts, sends } of routes) {
    write(`schemas/${to}/accepts/${type}.schema.json`, accepts);
    if (sends) write(`schemas/${from}/sends/${type}.schema.json`, sends);
  }
  write('by-type.json', Object.fromEntries(routes.map(({ type, accepts }) => [type, accepts])));
  return routes.length;
}
