import { existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { keepNumbers } from '../../../support/exact-json.ts';
import { toFileName } from '../../../support/files/file-name.ts';
import { readText } from '../../../support/files/read-document.ts';
import { writeAtomically } from '../../../support/files/write-file.ts';
import { within } from '../../../support/input-error.ts';
import type { JsonObject } from '../../../support/json.ts';
import { canonicalHash } from '../../../support/canonical.ts';
import type { Pact } from '../model.ts';
import { pactFiles, readPact } from '../read-pacts.ts';
import { succeeds } from './file-writer.ts';
import { withLock } from './lock.ts';
import type { NewInteraction } from './new-interaction.ts';
import { PactDraft } from './pact-draft.ts';
import { Cache } from '../../../support/cache.ts';

export type Pair = Pick<Pact, 'consumer' | 'provider'>;

/** That an interaction was recorded, with a digest of what it asks. Plain data. */
export interface Receipt extends Pair {
  folder: string;
  key: string;
  demand: string;
}

const MAX_REMEMBERED_DRAFTS = 64;

/** The drafts that this process last wrote, so that it does not parse its own output again. */
const remembered = new Cache<string, { stamp?: string; draft: PactDraft }>(MAX_REMEMBERED_DRAFTS);

function stampOf(file: string): string | undefined {
  const stats = statSync(file, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.size} ${stats.ctimeNs}`;
}

/** The draft is forgotten until it is kept again, so that one left half changed is never reused. */
function open(file: string): PactDraft | undefined {
  const [known, stamp] = [remembered.get(file), stampOf(file)];
  remembered.delete(file);
  if (stamp === undefined) return undefined;
  if (known?.stamp === stamp) return known.draft;
  const pact = readPact(file);
  // Another tool's 1.0 and its ids beyond 2^53 must be written back as they are.
  const isShared = pact.interactions.some(({ origin }) => origin !== 'agent-pact');
  const document = isShared ? keepNumbers(readText(file), pact.document) : pact.document;
  return within(file, () => new PactDraft({ ...pact, document: document as JsonObject }));
}

function keep(file: string, draft: PactDraft, isChanged: boolean): void {
  if (isChanged) writeAtomically(file, Buffer.concat(draft.toBuffers()));
  remembered.set(file, { stamp: stampOf(file), draft });
}

/**
 * Merges what `writer` expects into the pact of a pair, and gives its file. That is
 * `<consumer>-<provider>.json`, or has a digest too if another pair (`a-b`, `c` and `a`, `b-c`) has that name.
 */
export function savePact(
  folder: string,
  pair: Pair,
  writer: string,
  interactions: readonly NewInteraction[],
): string {
  const { consumer, provider } = pair;
  const isGone = (other: string): boolean => succeeds(writer, other, folder);
  const saveTo = (file: string, mayBeTaken: boolean): boolean =>
    withLock(file, () => {
      const draft = open(file) ?? new PactDraft({ ...pair, interactions: [], document: {} });
      if (mayBeTaken && (draft.consumer !== consumer || draft.provider !== provider)) return false;
      const changes = within(file, () =>
        interactions.map((each) => draft.put(each, writer, isGone)),
      );
      keep(file, draft, changes.includes(true));
      return true;
    });
  const stem = join(folder, `${toFileName(consumer)}-${toFileName(provider)}`);
  const usual = `${stem}.json`;
  const apart = `${stem}~${canonicalHash([consumer, provider]).slice(0, 12)}.json`;
  if (!existsSync(apart) && saveTo(usual, true)) return usual;
  saveTo(apart, false);
  return apart;
}

/** Drops the interactions that only stale claims hold, and any pact left empty. Says which. */
export function dropStale(
  folder: string,
  isStale: (writer: string, pair: Pair, key: string) => boolean,
): { file: string; key: string }[] {
  return pactFiles(folder, { optional: true }).flatMap((file) =>
    withLock(file, () => {
      const draft = openIfOurs(file);
      if (!draft) return [];
      const { isChanged, dropped } = draft.withdraw((writer, key) => isStale(writer, draft, key));
      if (isChanged && draft.isEmpty) rmSync(file);
      else keep(file, draft, isChanged);
      return dropped.map((key) => ({ file, key }));
    }),
  );
}

/** A file that cannot be opened as a draft holds nothing that we wrote. */
function openIfOurs(file: string): PactDraft | undefined {
  try {
    return open(file);
  } catch {
    return undefined;
  }
}
