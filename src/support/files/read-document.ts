import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { InputError, messageOf, within } from '../input-error.ts';
import { type Json, MAX_NESTING, nestsDeeperThan, textNestsDeeperThan, TOO_DEEP } from '../json.ts';
import { firstSyntaxFault, refuseRepeatedKeys } from './json-faults.ts';
import { HEAP_SHARES, heapBytesOfJson, refuseBeyondHeap, surelyFits } from './memory.ts';
import { noteNumerals } from '../numerals.ts';

const MAX_DOCUMENT_MIB = 128;
const BLOCK_BYTES = 64 * 1024;
/** Up to this length, even a text of nothing but open brackets is parsed in little memory. */
const HARMLESS_LENGTH = 2 ** 21;

const PLAIN_REASONS: Record<string, string> = {
  EISDIR: 'is a folder, not a file',
  ENOTDIR: 'a part of its path is a file, not a folder',
  ENAMETOOLONG: 'a name in this path is longer than the file system allows, usually 255 bytes',
  ERR_ENCODING_INVALID_ENCODED_DATA:
    'is not UTF-8 text. Save it as UTF-8, not as UTF-16 ("Unicode") or in a code page.',
};

/** Says in plain words why `file` could not be read or written. */
export function fileError(file: string, error: unknown): InputError {
  return new InputError(`${file}: ${reasonOf(error)}`, { cause: error });
}

/** The same without the file's name. */
export function reasonOf(error: unknown): string {
  const { errno = 0, code = '', syscall, path } = error as NodeJS.ErrnoException;
  return code === 'EEXIST' && syscall === 'mkdir'
    ? `${path} is a file, not a folder`
    : (PLAIN_REASONS[code] ?? getSystemErrorMap().get(errno)?.[1] ?? messageOf(error));
}

/** A pipe does not tell its size, so it is read no further than the limit. */
function readBounded(descriptor: number, maxMiB: number): Buffer {
  const { size } = fstatSync(descriptor);
  const blocks: Buffer[] = [];
  let block = Buffer.alloc(0);
  for (let total = 0; Math.max(size, total) <= maxMiB * 2 ** 20;) {
    if (block.length === 0)
      block = Buffer.allocUnsafe(total === 0 && size ? size + 1 : BLOCK_BYTES);
    const length = readSync(descriptor, block);
    if (length === 0) return blocks.length === 1 ? (blocks[0] as Buffer) : Buffer.concat(blocks);
    blocks.push(block.subarray(0, length));
    block = block.subarray(length);
    total += length;
  }
  throw new Error(`is larger than the limit of ${maxMiB} MiB`);
}

/** How messages call a file. */
export const nameOfFile = (file: string): string => (file === '-' ? 'standard input' : file);

/** The text of a UTF-8 file, or of standard input for `-`. */
export function readText(file: string, maxMiB = MAX_DOCUMENT_MIB): string {
  try {
    const descriptor = file === '-' ? 0 : openSync(file, 'r');
    try {
      return new TextDecoder('utf-8', { fatal: true }).decode(readBounded(descriptor, maxMiB));
    } finally {
      if (file !== '-') closeSync(descriptor);
    }
  } catch (error) {
    throw fileError(nameOfFile(file), error);
  }
}

export function refuseDeepNesting(value: Json): Json {
  if (!nestsDeeperThan(value, MAX_NESTING)) return value;
  throw new InputError(TOO_DEEP);
}

function tooDeep(text: string): InputError {
  const cause = firstSyntaxFault(text)?.cause;
  return new InputError(cause?.includes(TOO_DEEP) ? cause.replace(/^it /, '') : TOO_DEEP);
}

/** Parses JSON text, or gives undefined if it is none. Text that nests too deeply is refused. */
export function parseIfJson(text: string): Json | undefined {
  const isLong = text.length > HARMLESS_LENGTH;
  if (isLong && textNestsDeeperThan(text, MAX_NESTING)) throw tooDeep(text);
  try {
    const value = JSON.parse(text) as Json;
    if (!isLong && nestsDeeperThan(value, MAX_NESTING)) throw tooDeep(text);
    return noteNumerals(text, value);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** Parses JSON text. The error gives the cause, the line and the column. */
export function parseJson(text: string): Json {
  if (text.trim() === '') throw new InputError('is empty');
  const value = parseIfJson(text);
  if (value !== undefined) return value;
  throw new InputError(`is not valid JSON: ${firstSyntaxFault(text)?.cause ?? 'it is malformed'}`);
}

function countKeys(value: Json | undefined): number {
  if (typeof value !== 'object' || value === null) return 0;
  let keys = 0;
  if (Array.isArray(value)) for (const item of value) keys += countKeys(item);
  else for (const key in value) keys += 1 + countKeys(value[key]);
  return keys;
}

/** Never fewer than the text has: a few strings look like the end of a key. */
function countKeyEnds(text: string): number {
  const keyEnd = /"(?<![^\\]\\")\s*:/g;
  let ends = 0;
  while (keyEnd.test(text)) ends++;
  return ends;
}

/** The text of a JSON file whose value fits in this share of the heap. */
export function readJsonText(file: string, share: number): string {
  const text = readText(file);
  if (text.length <= HARMLESS_LENGTH || surelyFits(text, share)) return text;
  // Text that nests too deeply is refused before it is parsed.
  if (!textNestsDeeperThan(text, MAX_NESTING)) {
    within(nameOfFile(file), () => refuseBeyondHeap(heapBytesOfJson(text), share));
  }
  return text;
}

/** Refuses a repeated key, since a second `required` or `properties` would silently void the first. */
export function readJson(file: string): Json {
  const text = readJsonText(file, HEAP_SHARES.document);
  return within(nameOfFile(file), () => {
    const value = parseJson(text);
    if (countKeyEnds(text) > countKeys(value)) refuseRepeatedKeys(text);
    return value;
  });
}

export function isYamlFile(file: string): boolean {
  return /\.ya?ml$/i.test(file);
}

/** Reads JSON or, by the file's extension, YAML. The YAML parser is loaded only when needed. */
export async function readDocument(file: string): Promise<Json> {
  return isYamlFile(file) ? (await import('./read-yaml.ts')).readYaml(file) : readJson(file);
}
