import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { brokerAt } from '../support/broker.ts';
import type { readersProject } from './page.ts';

/** Runs a page's command that starts a broker, on a free port, until the test ends. */
export async function runBroker(project: ReturnType<typeof readersProject>, command: string) {
  const child = spawn('sh', ['-c', `exec env ${command}`], {
    cwd: project.folder,
    env: { ...project.env, AGENT_PACT_PORT: '0' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(async () => {
    if (child.kill()) await once(child, 'exit');
  });
  for await (const announcement of createInterface(child.stdout)) {
    return { ...brokerAt(announcement.replace(/.* on /, '')), announcement };
  }
  throw new Error(`No broker was started by ${command}`);
}
