import { dropStale } from '../../../contracts/pact/write/save-pact.ts';
import { count, printable } from '../../../support/text.ts';
import { fitsWildcards } from '../../../support/wildcards.ts';
import { finishCheck } from '../../reports/finish-check.ts';
import type { ExpectFlags } from './flags.ts';

/** Its name among the writers of a pact. */
export const WRITER = 'command';

/** The key of an interaction is its type, with each quote escaped, and then its states. */
const typeOf = (key: string): string => key.replace(/ given ["[].*/s, '').replaceAll('\\"', '"');

/** Withdraws what this command has written for the types that a receiver no longer takes. */
export function drop(folder: string, flags: ExpectFlags, patterns: readonly string[]): void {
  const dropped = dropStale(
    folder,
    (writer, { consumer, provider }, key) =>
      writer === WRITER &&
      consumer === flags.receiver &&
      provider === (flags.sender ?? provider) &&
      patterns.some((pattern) => fitsWildcards(pattern, typeOf(key))),
  );
  const summary = `Dropped ${count(dropped.length, 'interaction')}.`;
  const lines = dropped.map(({ file, key }) => printable(`  ${key}  from ${file}`));
  const report = { title: 'expect --drop', outcome: 'holds', summary, results: [] } as const;
  finishCheck(flags, report, { ok: true, dropped }, () => [summary, ...lines].join('\n'));
}
