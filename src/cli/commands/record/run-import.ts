import { loadConfig } from '../../../config/load-config.ts';
import { importTraces } from '../../../traffic/traces/import.ts';
import { finish, type JsonFlag, type Ending } from '../../output.ts';
import { beginSession, type RecordFlags } from './session.ts';

export async function run(paths: string[], flags: RecordFlags & JsonFlag): Promise<void> {
  const config = await loadConfig(flags);
  // An import is complete or says that it is not: no default cap may cut it.
  const { maxDiskBytes = flags.stream === undefined ? Infinity : undefined } = flags;
  const session = await beginSession({ ...flags, maxDiskBytes, maxBufferBytes: Infinity }, config);
  const { contents, notes } = await importTraces(paths, session.tap);
  const { summary, ...totals } = await session.end();
  const isWhole = totals.written > 0 && totals.missed === 0;
  const outcome: Ending = totals.dropped > 0 ? 'couldNotRun' : isWhole ? 'holds' : 'undecided';

  finish(outcome, flags, { ok: outcome === 'holds', ...contents, ...totals }, () =>
    [summary, ...(notes.length > 0 ? [notes.join(' ')] : [])].join('\n'),
  );
}
