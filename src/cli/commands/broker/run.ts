import type { BrokerOptions } from '../../../broker/settings.ts';
import { startBroker } from '../../../broker/start-broker.ts';

export async function runBroker(options: BrokerOptions): Promise<void> {
  const broker = await startBroker(options);
  const stopped = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, resolve);
  });
  console.log(`agent-pact broker listening on ${broker.url}`);
  await stopped;
  await broker.close();
}
