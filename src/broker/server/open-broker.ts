import type { QuietBroker } from './broker.ts';
import { createProver } from './proofs/prover.ts';
import { createOutlines } from './reading/outlines.ts';
import { Reader } from './reading/reader.ts';
import type { Settings } from './settings.ts';
import { openDatabase } from './store/database.ts';

export async function openQuietBroker(settings: Settings): Promise<QuietBroker> {
  const db = await openDatabase(settings.db);
  const reader = new Reader();
  const prover = createProver(db, settings.proofSeconds);
  return { db, settings, baseUrl: '', reader, outlines: createOutlines(db, reader), prover };
}

export async function closeQuietBroker({ db, prover, reader }: QuietBroker): Promise<void> {
  await Promise.all([prover.close(), reader.close()]);
  await db.engine.close();
}
