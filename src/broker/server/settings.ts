import { InputError } from '../../support/input-error.ts';

/** The settings of `agent-pact broker`, by the names of its flags. */
export interface BrokerOptions {
  /** Default 127.0.0.1. Any address outside loopback needs credentials. */
  host?: string;
  /** Default 9292; 0 takes a free one. */
  port?: number;
  /** A SQLite file or a postgres:// URL. */
  db?: string;
  /** The address at which users reach the broker, when it stands behind a proxy. */
  baseUrl?: string;
  writeToken?: string;
  readToken?: string;
  writeUsername?: string;
  writePassword?: string;
  readUsername?: string;
  readPassword?: string;
  publicRead?: boolean;
  publicBadges?: boolean;
  /** Names, `*.example.com`, addresses, ranges or `/patterns/`. Without any, no webhook is sent. */
  webhookHost?: string[];
  /** Default POST. */
  webhookMethod?: string[];
  /** Lets webhooks use plain HTTP outside loopback. */
  webhookHttp?: boolean;
  /** The seconds to wait before each further attempt. */
  webhookRetries?: number[];
  /** Lets a version's pact be replaced, as the stock broker's setting of this name does. */
  allowDangerousContractModification?: boolean;
  /** For how many days a replay summary counts. */
  replayDays?: number;
  /** Makes the broker clean itself, keeping everything that is younger than so many days. */
  cleanKeepDays?: number;
  /** Default 24. */
  cleanEveryHours?: number;
  maxBodyMib?: number;
  /** The time that the proof of one interaction may take. */
  proofSeconds?: number;
}

export const DEFAULTS = {
  host: '127.0.0.1',
  port: 9292,
  db: 'agent-pact-broker.sqlite',
  webhookMethod: ['POST'],
  webhookRetries: [10, 60, 120, 300, 600, 1200],
  replayDays: 7,
  cleanEveryHours: 24,
  maxBodyMib: 32,
  proofSeconds: 5,
} satisfies BrokerOptions;

export const OPTION_NAMES = [
  ...Object.keys(DEFAULTS),
  ...['write', 'read'].flatMap((role) => [`${role}Token`, `${role}Username`, `${role}Password`]),
  'baseUrl',
  'cleanKeepDays',
  'publicRead',
  'publicBadges',
  'webhookHost',
  'webhookHttp',
  'allowDangerousContractModification',
];

export type Settings = BrokerOptions & typeof DEFAULTS;

export function withDefaults(options: BrokerOptions): Settings {
  // An empty variable, as a compose file leaves one, is not a setting.
  const given = Object.entries(options).filter(([, value]) => value !== undefined && value !== '');
  const settings: Settings = { ...DEFAULTS, ...Object.fromEntries(given) };
  const { baseUrl } = settings;
  if (baseUrl !== undefined && !(/^https?:\/\/[^?#@]+$/.test(baseUrl) && URL.canParse(baseUrl))) {
    throw new InputError('--base-url must be an address such as https://broker.example.com.');
  }
  const { cleanKeepDays = 0, cleanEveryHours } = settings;
  if (!(cleanKeepDays >= 0 && cleanEveryHours > 0)) {
    throw new InputError('cleanKeepDays must be 0 or more, and cleanEveryHours more than 0.');
  }
  return settings;
}
