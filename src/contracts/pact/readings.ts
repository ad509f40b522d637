// Which pacts the senders of this test run were verified against. A receiver's test that then
// changes one fails the run, since those senders met the last run's pact and not this one's.

import { randomUUID } from 'node:crypto';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError } from '../../support/input-error.ts';
import { groupBy } from '../../support/lists.ts';
import type { Pact } from './model.ts';
import { type ReadOptions, readPacts } from './read-pacts.ts';
import { writeUnwritten } from './unwritten.ts';
import { demandOf, keyOf } from './write/new-interaction.ts';
import type { Receipt } from './write/save-pact.ts';
import { printable } from '../../support/text.ts';
import { changeRunNote, hasRunNote, isWorker } from './run-notes.ts';

export interface PactReading {
  id: string;
  /** One test file, as a rule. */
  reader: string;
  /** In milliseconds since 1970. */
  time: number;
  sender: string;
  /** Set when one pact was named, and not its folder. */
  receiver?: string;
  /** What each interaction asked, by its receiver and key. */
  demands: Record<string, string>;
}

const READER = randomUUID();
// Taken now, because tests often fake the clock later.
const { now } = Date;

const nameOf = (receiver: string, key: string): string => JSON.stringify([receiver, key]);

const demandsIn = (pacts: readonly Pact[]): PactReading['demands'] =>
  Object.fromEntries(
    pacts
      .flatMap(({ interactions }) => interactions)
      .filter(({ origin }) => origin === 'agent-pact')
      .map((each) => [nameOf(each.consumer, keyOf(each)), demandOf(each)]),
  );

const inMemory = new Map<string, PactReading[]>();

/** Replaces this run's readings of a folder. */
function change(folder: string, changed: (readings: PactReading[]) => PactReading[]): void {
  if (!isWorker) return void inMemory.set(folder, changed(inMemory.get(folder) ?? []));
  changeRunNote<PactReading[]>(folder, 'readings', (earlier = []) => {
    const readings = changed(earlier);
    return readings.length > 0 ? readings : undefined;
  });
}

/** `readPacts`, which also notes what `sender` is about to be verified against. */
export function readToVerify(path: string, sender: string, options?: ReadOptions): Pact[] {
  writeUnwritten();
  if (!existsSync(path)) return readPacts(path, options);
  const isFolder = statSync(path).isDirectory();
  const folder = realpathSync(isFolder ? path : dirname(path));
  let pacts: Pact[] = [];
  change(folder, (readings) => {
    pacts = readPacts(path, options);
    const own = pacts.filter(({ provider }) => provider === sender);
    // Without a pact the verification is no pass, and so cannot be a false one.
    if (own.length === 0) return readings;
    const receiver = isFolder ? undefined : own[0]?.consumer;
    const isReplaced = (each: PactReading): boolean =>
      isOwn(each) && each.sender === sender && (isFolder || each.receiver === receiver);
    let demands: PactReading['demands'] | undefined;
    const reading = {
      id: randomUUID(),
      reader: READER,
      time: now(),
      sender,
      receiver,
      // Most runs record nothing afterwards, and need not pay for the digests.
      get demands() {
        return (demands ??= demandsIn(own));
      },
    };
    return [...readings.filter((each) => !isReplaced(each)), reading];
  });
  return pacts;
}

/** Whether a sender may have been verified against this folder. Most often none was. */
export function mayHaveReadings(folder: string): boolean {
  if (!isWorker) return inMemory.size > 0;
  return existsSync(folder) && hasRunNote(realpathSync(folder), 'readings');
}

export const isOwn = ({ reader }: PactReading): boolean => reader === READER;

const outdates = ({ consumer, provider, key, demand }: Receipt, reading: PactReading): boolean =>
  provider === reading.sender &&
  consumer === (reading.receiver ?? consumer) &&
  reading.demands[nameOf(consumer, key)] !== demand;

/**
 * Throws, once, if a sender was verified in this run without one of these interactions as it now is.
 * Call it after they are written. `isExcused` leaves a reading for a later call.
 */
export function refuseOutdatedReadings(
  receipts: readonly Receipt[],
  isExcused: (reading: PactReading) => boolean = () => false,
): void {
  const missed = new Set<Receipt>();
  for (const [folder, written] of groupBy(receipts, (receipt) => receipt.folder)) {
    if (!existsSync(folder)) continue;
    change(realpathSync(folder), (readings) => {
      const standing = readings.filter((reading) => {
        const receipt = written.find((each) => outdates(each, reading));
        if (!receipt || isExcused(reading)) return true;
        missed.add(receipt);
        return false;
      });
      return standing.length === readings.length ? readings : standing;
    });
  }
  if (missed.size === 0) return;
  const lines = [...missed].map(({ consumer, provider, key }) =>
    printable(
      `${provider} was verified before ${consumer} recorded what it now expects of ${key}, and so against an older pact.`,
    ),
  );
  throw new InputError(
    `${lines.join('\n')}\nRun the tests again. To need one run only, let receivers' tests run before their senders', as the vitest plugin does.`,
  );
}
