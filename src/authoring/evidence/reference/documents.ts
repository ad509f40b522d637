import { dirname, relative, resolve } from 'node:path';
import { fromFileName, isInside } from '../../../support/files/file-name.ts';
import { readDocument } from '../../../support/files/read-document.ts';
import { InputError } from '../../../support/input-error.ts';
import { isObject, type Json } from '../../../support/json.ts';
import { lastKeyOf, valueAt } from '../../../support/pointer.ts';
import { didYouMean } from '../../../support/resemblance.ts';
import type { Notes } from './notes.ts';

const MAX_FILES = 5000;
const MAX_HOPS = 64;

/** A value and its place: a JSON Pointer, after `file#` when it is not in the main document. */
export interface Located {
  value: Json | undefined;
  at: string;
}

const fileOf = (at: string): string => (/^\/|^$/.test(at) ? '' : at.replace(/#.*/s, ''));

function collectAddresses(value: unknown, found: Set<string>): Set<string> {
  if (typeof value !== 'object' || value === null) return found;
  for (const [key, member] of Object.entries(value)) {
    if (key !== '$ref' || typeof member !== 'string') collectAddresses(member, found);
    else if (!member.startsWith('#')) found.add(member.replace(/#.*/s, ''));
  }
  return found;
}

const placeIn = (file: string, pointer: string): string =>
  file === '' ? pointer : `${file}#${pointer}`;

/** A document with the files that it refers to. Nothing is fetched. */
export class Documents {
  /** By path from the main document's folder. The main one is under the empty name. */
  readonly #files = new Map<string, Json | InputError>();
  readonly #main: string;
  readonly #notes: Notes;

  constructor(root: Json, file: string, notes: Notes) {
    this.#files.set('', root);
    this.#main = resolve(file);
    this.#notes = notes;
  }

  async loadReferenced(): Promise<void> {
    for (const [name, document] of this.#files) {
      for (const address of collectAddresses(document, new Set())) {
        const file = this.#nameOf(address, name);
        if (this.#files.has(file)) continue;
        if (this.#files.size >= MAX_FILES) {
          throw new InputError(`refers to more than the limit of ${MAX_FILES} files`);
        }
        this.#files.set(file, await this.#read(file));
      }
    }
  }

  /** The place that a `$ref` written at `from` names. */
  placeOf(reference: string, from: string): string {
    return placeIn(...this.#split(reference, from));
  }

  /** Where a `$ref` written at `from` leads. Undefined, with a fault noted, if nowhere. */
  follow(reference: string, from: string): Located | undefined {
    const [file, pointer] = this.#split(reference, from);
    const document = this.#files.get(file);
    const isReadable = !(document instanceof InputError) && /^\/|^$/.test(pointer);
    const value = isReadable ? (valueAt(document, pointer) as Json | undefined) : undefined;
    if (value !== undefined) return { value, at: placeIn(file, pointer) };

    const siblings = valueAt(document, pointer.slice(0, pointer.lastIndexOf('/')));
    const hint = didYouMean(lastKeyOf(pointer), Object.keys(siblings ?? {}));
    const reason = document instanceof InputError ? document.message : 'is not there';
    const message = `points to ${reference}, which ${reason}.`;
    const fix = `Add what it names, or correct the reference.${hint}`;
    this.#notes.fault('unresolved-reference', `${from}/$ref`, message, fix);
    return undefined;
  }

  /** What stands at a place, once its references are followed. */
  dereference(value: Json | undefined, at: string): Located | undefined {
    let found: Located | undefined = { value, at };
    for (let hops = 0; isObject(found?.value) && typeof found.value.$ref === 'string'; hops++) {
      if (hops === MAX_HOPS) {
        const message = 'is part of a loop of references.';
        this.#notes.fault('unresolved-reference', `${at}/$ref`, message, 'End the loop.');
        return undefined;
      }
      found = this.follow(found.value.$ref, found.at);
    }
    return found;
  }

  #split(reference: string, from: string): [file: string, pointer: string] {
    const [, address = '', fragment = ''] = /^([^#]*)#?(.*)$/s.exec(reference) ?? [];
    const file = address === '' ? fileOf(from) : this.#nameOf(address, fileOf(from));
    return [file, fromFileName(fragment)];
  }

  #nameOf(address: string, from: string): string {
    if (URL.canParse(address)) return address;
    const folder = dirname(this.#main);
    const file = resolve(folder, dirname(from), fromFileName(address));
    return file === this.#main ? '' : relative(folder, file);
  }

  async #read(name: string): Promise<Json | InputError> {
    if (URL.canParse(name)) return new InputError('is not fetched: save it beside the document');
    const file = resolve(dirname(this.#main), name);
    // A downloaded document must not pull a private file into the reference.
    if (!isInside(dirname(this.#main), file) && !isInside(process.cwd(), file)) {
      return new InputError("is outside the document's folder and the working folder");
    }
    return readDocument(file).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      return new InputError(`cannot be read (${error.message.replace(`${file}: `, '')})`);
    });
  }
}
