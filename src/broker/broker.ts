import type { Outlines } from './proofs/outlines.ts';
import type { Prover } from './proofs/prover.ts';
import type { Settings } from './settings.ts';
import type { Db } from './store/db.ts';
import type { Dispatcher } from './webhooks/dispatcher.ts';

/** One replica. All that it holds in memory is keyed by content or by the database's revision. */
export interface Broker {
  db: Db;
  settings: Settings;
  outlines: Outlines;
  prover: Prover;
  dispatcher: Dispatcher;
}
