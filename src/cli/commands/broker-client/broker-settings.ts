import type { BrokerSettings } from '../../../broker-client/connection.ts';
import type { BrokerFlags } from '../../options.ts';

/** What the flags themselves say about the broker. */
export function brokerSettings(flags: BrokerFlags): BrokerSettings {
  const { brokerBaseUrl, brokerToken, brokerUsername, brokerPassword } = flags;
  // The parser fills absent flags from AGENT_PACT_*, which must not count as flags here.
  const unlessFromVariable = (value: string | undefined, name: string): string | undefined =>
    value === process.env[`AGENT_PACT_BROKER_${name}`] ? undefined : value;
  return {
    baseUrl: unlessFromVariable(brokerBaseUrl, 'BASE_URL'),
    token: unlessFromVariable(brokerToken, 'TOKEN'),
    username: unlessFromVariable(brokerUsername, 'USERNAME'),
    password: unlessFromVariable(brokerPassword, 'PASSWORD'),
  };
}
