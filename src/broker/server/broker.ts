import type { Prover } from './proofs/prover.ts';
import type { Outlines } from './reading/outlines.ts';
import type { Reader } from './reading/reader.ts';
import type { Settings } from './settings.ts';
import type { Db } from './store/db.ts';
import type { Dispatcher } from './webhooks/dispatcher.ts';

/** One replica. All that it holds in memory is keyed by content or by the database's revision. */
export interface Broker {
  db: Db;
  settings: Settings;
  /** Where the client that is being served reaches it, without a final slash. Empty outside a request. */
  baseUrl: string;
  reader: Reader;
  outlines: Outlines;
  prover: Prover;
  dispatcher: Dispatcher;
}

/** A broker that can judge, but sends no webhooks. */
export type QuietBroker = Omit<Broker, 'dispatcher'>;
