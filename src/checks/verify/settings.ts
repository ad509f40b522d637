import type { Config } from '../../config/config-schema.ts';
import { isContract } from '../../contracts/is-contract.ts';
import { checkHeaders } from '../../support/http/headers.ts';
import { isObject } from '../../support/json.ts';
import { nearest } from '../../support/resemblance.ts';
import { flagAt, wrongShape } from '../../support/shape.ts';
import { refuseUnknownOptions } from '../../support/options.ts';
import { checkIdentity } from './sampling.ts';
import { BROKER_OPTIONS, VERIFY_OPTIONS, type VerifyOptions } from './options.ts';

const KINDS = {
  'a string': [
    'pacts',
    'schemas',
    'command',
    'url',
    'stateUrl',
    'messagePath',
    'mcpVersion',
    'cache',
  ],
  'a list': ['call', 'waivers', 'contracts'],
  'a plain object': ['sends', 'broker', 'headers', 'stateHandlers'],
} as const;

function kindOf(value: unknown): keyof typeof KINDS | undefined {
  if (typeof value === 'string') return 'a string';
  if (Array.isArray(value)) return 'a list';
  return isObject(value) && !(Symbol.iterator in value) ? 'a plain object' : undefined;
}

/** For callers without a compiler. A list or a Map in place of an object would be read as empty. */
function checkKinds(options: VerifyOptions): void {
  for (const [kind, names] of Object.entries(KINDS)) {
    const wrong = names.find((name) => options[name] && kindOf(options[name]) !== kind);
    if (wrong) throw wrongShape(`The option ${wrong}`, kind);
  }
  const { contracts = [] } = options;
  if (!contracts.every(isContract)) {
    throw wrongShape('The option contracts', 'a list of what contract() returns');
  }
  // The text "false" would otherwise send samples, make calls that have effects, or narrow a proof.
  for (const name of ['keepSamples', 'callVariants', 'declaredOnly'] as const) {
    if (options[name] !== undefined) flagAt(options[name], `The option ${name}`);
  }
}

/** A misspelt name would lose its section's settings, such as the number of samples, unnoticed. */
export function sectionNotices(sender: string, { senders = {} }: Config): string[] {
  const similar = Object.hasOwn(senders, sender)
    ? undefined
    : nearest(sender, Object.keys(senders));
  return similar ? [`The configuration has no section for ${sender}, but one for ${similar}.`] : [];
}

/** The options, with what they leave open taken from the sender's section of the configuration. */
export function withConfiguration(
  sender: string,
  options: VerifyOptions,
  config: Config,
): VerifyOptions {
  refuseUnknownOptions('verifySender', options, VERIFY_OPTIONS);
  checkKinds(options);
  checkIdentity('The option ', options);
  refuseUnknownOptions('broker', options.broker || undefined, BROKER_OPTIONS);
  checkHeaders(options.headers ?? {});
  const section = new Map(Object.entries(config.senders ?? {})).get(sender) ?? {};
  const { command, url, protocol, declaredOnly: _ofOneAgent, ...rest } = section;
  const namesSender = options.sends ?? options.command ?? options.url ?? options.transport;
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return {
    ...rest,
    ...(options.sends === undefined && { protocol }),
    ...(namesSender === undefined && { command, url }),
    ...(Object.fromEntries(given) as VerifyOptions),
    waivers: config.waivers,
  };
}
