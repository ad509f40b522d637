import { brokerAt } from '../support/broker.ts';
import type { readersProject } from './page.ts';
import { startCommand } from './running-command.ts';

/** Runs a page's command that starts a broker, on a free port, until the test ends. */
export async function runBroker(project: ReturnType<typeof readersProject>, command: string) {
  const started = startCommand(project, `env AGENT_PACT_PORT=0 ${command}`);
  const announcement = await started.says(/^(.* listening on \S+)\n/m);
  return { ...brokerAt(announcement.replace(/.* on /, '')), announcement };
}
