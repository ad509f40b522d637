import { existsSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { isInside, slashedPath } from '../../support/files/file-name.ts';
import { disagreement, receiptId } from '../../checks/expect/pact-drafts.ts';
import { dropStale, type Receipt } from '../../contracts/pact/write/save-pact.ts';
import { obtain } from '../../support/lists.ts';

/** How one test file fared in this run. */
export interface FileOutcome {
  file: string;
  /** Whether all of its tests ran and passed, so that what it did not record is stale. */
  isComplete: boolean;
  receipts: Receipt[];
}

/** The key under which a test file's receipts reach the plugin, and the plugin makes itself known. */
export const SHARED_KEY = 'agentPact';

const WRITER_PREFIX = 'vitest:';

/** A test file signs its interactions with its path from the folder of pacts. */
export const writerOf = (file: string, folder: string): string =>
  WRITER_PREFIX + slashedPath(folder, file);

/** Throws if two files recorded one interaction differently: the pact can hold only one of them. */
export function refuseDisagreement(outcomes: readonly FileOutcome[]): void {
  const first = new Map<string, { file: string; demand: string }>();
  for (const { file, receipts } of outcomes) {
    for (const receipt of receipts) {
      const other = obtain(first, receiptId(receipt), () => ({ file, demand: receipt.demand }));
      if (other.demand === receipt.demand) continue;
      throw disagreement(
        receipt,
        receipt.key,
        `${relative('', other.file)} and ${relative('', file)}`,
      );
    }
  }
}

/** After a green, full run: drops what its files no longer record, and what deleted files did. */
export function dropStaleAfterRun(
  root: string,
  outcomes: readonly FileOutcome[],
  usualFolders: readonly string[] = [],
): ReturnType<typeof dropStale> {
  const recorded = new Map<string, Set<string>>();
  const partial = new Set(
    outcomes.filter((each) => !each.isComplete).map(({ file }) => resolve(file)),
  );
  for (const { file, receipts } of outcomes) {
    const ids = obtain(recorded, resolve(file), () => new Set<string>());
    for (const receipt of receipts) ids.add(receiptId(receipt));
  }
  const folders = outcomes.flatMap(({ receipts }) => receipts.map(({ folder }) => folder));
  return [...new Set([...folders, ...usualFolders])].flatMap((folder) =>
    dropStale(folder, (writer, { consumer, provider }, key) => {
      if (!writer.startsWith(WRITER_PREFIX)) return false;
      const file = resolve(folder, writer.slice(WRITER_PREFIX.length));
      const ids = recorded.get(file);
      if (!ids) return isInside(root, file) && !existsSync(file);
      return !partial.has(file) && !ids.has(receiptId({ folder, consumer, provider, key }));
    }),
  );
}
