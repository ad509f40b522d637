import { once } from 'node:events';
import type { BrokerOptions } from '../../../broker/server/settings.ts';
import { startBroker } from '../../../broker/server/start-broker.ts';
import { stopSignal } from '../../serving.ts';

export async function run(options: BrokerOptions): Promise<void> {
  const broker = await startBroker(options);
  const stopped = once(stopSignal(), 'abort');
  console.log(`agent-pact broker listening on ${broker.url}`);
  await stopped;
  await broker.close();
}
