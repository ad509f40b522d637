export type { BrokerOptions } from '../broker/server/settings.ts';
export { type RunningBroker, startBroker } from '../broker/server/start-broker.ts';
