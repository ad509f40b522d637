import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from '../../support/input-error.ts';
import * as disk from '../sinks/disk-work.ts';
import { prepareFolder } from '../sinks/recording-folder.ts';

const KEY_FILE = '.mask-key';
const KEY_LENGTH = 64;
const MIN_KEY_LENGTH = 16;

export const randomKey = (): string =>
  Buffer.from(crypto.getRandomValues(new Uint8Array(KEY_LENGTH / 2))).toString('hex');

/** The key that the user has chosen, by option or by variable, if any. */
export function chosenKey(option: string | undefined): string | undefined {
  const key = option ?? (process.env.AGENT_PACT_MASK_KEY || undefined);
  if (key === undefined || (typeof key === 'string' && key.length >= MIN_KEY_LENGTH)) return key;
  throw new InputError(
    `${option === undefined ? 'AGENT_PACT_MASK_KEY' : 'maskKey'} must be a text of at least ${MIN_KEY_LENGTH} characters. Make one with: openssl rand -hex 32`,
  );
}

/**
 * The key that all recorders of a folder share. Those that find none each append one, and then all
 * use the first, so they agree without a lock.
 */
export function folderKey(dir: string): string {
  const file = join(dir, KEY_FILE);
  const read = (): string => readFileSync(file, 'utf8');
  try {
    disk.start(disk.attempt(prepareFolder(dir))).finishNow();
    appendFileSync(file, '', { mode: 0o600 });
    if (read().length < KEY_LENGTH) appendFileSync(file, randomKey());
    return read().slice(0, KEY_LENGTH);
  } catch (error) {
    process.emitWarning(
      `agent-pact cannot use ${file}, so this process's masks differ from those of others: ${messageOf(error)}`,
    );
    return randomKey();
  }
}
