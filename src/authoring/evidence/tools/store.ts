import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readJson } from '../../../support/files/read-document.ts';
import { writeAtomically } from '../../../support/files/write-file.ts';
import { InputError } from '../../../support/input-error.ts';
import { isObject } from '../../../support/json.ts';
import { canonicalHash, canonicalJson } from '../../../support/canonical.ts';
import type { Api } from '../reference/read-reference.ts';
import type { EvidenceFinding } from '../rules/rule.ts';
import { TOOL_FORMATS, type Tools } from './make-tools.ts';

const RECORD = 'evidence.json';
const REFERENCE = 'reference.json';
const TOOL_FILES = TOOL_FORMATS.map((format) => [format, `tools.${format}.json`] as const);
const WRITER = 'agent-pact evidence';

/** The head of evidence.json, which marks the folder's files as ours. */
interface Stamp {
  writer: typeof WRITER;
  /** The hash of the reference that the evidence is about. */
  hash: string;
  /** The hash of each file of tools. Empty when the evidence allowed none. */
  files: Record<string, string>;
}

const stale = (file: string, message: string): EvidenceFinding => ({
  code: 'stale-evidence',
  severity: 'error',
  path: '',
  message,
  fix: 'Run agent-pact evidence with probes or recordings, and commit the result.',
  source: file,
});

/** The folder of one API's reference, evidence and tools. */
export class EvidenceStore {
  readonly #folder: string;
  readonly #api: Api;
  readonly #stamp: Stamp | undefined;

  /** Throws an InputError when a file that it did not write is in the way. */
  constructor(folder: string, api: Api) {
    this.#folder = folder;
    this.#api = api;
    const record = this.#read(RECORD);
    if (isObject(record) && record.writer === WRITER && isObject(record.files)) {
      this.#stamp = record as unknown as Stamp;
      return;
    }
    const foreign = [RECORD, REFERENCE, ...TOOL_FILES.map(([, name]) => name)]
      .map((name) => join(folder, name))
      .find((file) => existsSync(file));
    if (foreign === undefined) return;
    throw new InputError(
      `${foreign}: was not written by evidence. Move it, or choose another --out.`,
    );
  }

  /** Whether the folder holds evidence about this very reference. */
  get isCurrent(): boolean {
    return this.#stamp?.hash === this.#api.hash;
  }

  get hasTools(): boolean {
    return Object.keys(this.#stamp?.files ?? {}).length > 0;
  }

  /** Why the folder's tools cannot be trusted for this reference, if they cannot. */
  check(): EvidenceFinding[] {
    const record = join(this.#folder, RECORD);
    if (!this.#stamp || !this.hasTools)
      return [stale(record, 'has no evidence that allowed tools.')];
    if (!this.isCurrent) return [stale(record, 'has changed since its evidence was gathered.')];
    const hashes = { ...this.#stamp.files, [REFERENCE]: this.#api.hash };
    return Object.entries(hashes)
      .filter(([name]) => name === REFERENCE || TOOL_FILES.some(([, known]) => known === name))
      .filter(([name, hash]) => canonicalHash(this.#read(name)) !== hash)
      .map(([name]) =>
        stale(join(this.#folder, name), `has a ${name} that was edited or removed.`),
      );
  }

  /** Replaces the folder's content, and gives the files that it now holds. Without tools, old ones go. */
  write(evidence: object, tools?: Tools): string[] {
    const { hash, reference } = this.#api;
    const lists = TOOL_FILES.flatMap(([format, name]) =>
      tools ? [[name, { reference: hash, tools: tools[format] }] as const] : [],
    );
    const files = Object.fromEntries(lists.map(([name, list]) => [name, canonicalHash(list)]));
    const texts = new Map([
      [RECORD, JSON.stringify({ writer: WRITER, hash, files, ...evidence }, null, 2)],
      [REFERENCE, canonicalJson(reference, 2)],
      ...lists.map(([name, list]) => [name, JSON.stringify(list, null, 2)] as const),
    ]);
    // Old tools go first, so that an interrupted run leaves none beside a newer reference.
    for (const [, name] of this.#stamp ? TOOL_FILES : []) {
      if (!tools || !this.isCurrent) rmSync(join(this.#folder, name), { force: true });
    }
    for (const [name, text] of texts) writeAtomically(join(this.#folder, name), `${text}\n`);
    return Array.from(texts.keys(), (name) => join(this.#folder, name));
  }

  #read(name: string): unknown {
    const file = join(this.#folder, name);
    return existsSync(file) ? readJson(file) : undefined;
  }
}
