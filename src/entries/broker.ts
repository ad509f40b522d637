export type { BrokerOptions } from '../broker/settings.ts';
export { type RunningBroker, startBroker } from '../broker/start-broker.ts';
