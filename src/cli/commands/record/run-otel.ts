import { loadConfig } from '../../../config/load-config.ts';
import { importSpans } from '../../../traffic/traces/import.ts';
import { finish, type JsonFlag, type Ending } from '../../output.ts';
import { beginSession, type RecordFlags } from './session.ts';
import { count } from '../../../support/text.ts';

export async function run(paths: string[], flags: RecordFlags & JsonFlag): Promise<void> {
  const config = await loadConfig(flags);
  // An import is complete or says that it is not: no default cap may cut it.
  const { maxDiskBytes = flags.stream === undefined ? Infinity : undefined } = flags;
  const session = await beginSession({ ...flags, maxDiskBytes, maxBufferBytes: Infinity }, config);
  const imported = await importSpans(paths, session.tap);
  const { summary, ...totals } = await session.end();
  const isWhole = totals.written > 0 && totals.missed === 0;
  const outcome: Ending = totals.dropped > 0 ? 'couldNotRun' : isWhole ? 'holds' : 'undecided';

  const lines = [summary];
  if (imported.toolCalls === 0) lines.push('No span has the attribute gen_ai.tool.name.');
  if (imported.withoutPayload > 0) {
    lines.push(
      `Neither arguments nor a result stand in ${count(imported.withoutPayload, 'tool call')}.` +
        " Switch on the capture of content in the agent's instrumentation.",
    );
  }
  finish(outcome, flags, { ok: outcome === 'holds', ...imported, ...totals }, () =>
    lines.join('\n'),
  );
}
