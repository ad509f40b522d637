import type { BrokerSettings } from '../../../broker/client/connection.ts';
import type { BrokerFlags } from '../../options.ts';

export const brokerSettings = (flags: BrokerFlags): BrokerSettings => ({
  baseUrl: flags.brokerBaseUrl,
  token: flags.brokerToken,
  username: flags.brokerUsername,
  password: flags.brokerPassword,
});
