import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, posix, relative, resolve } from 'node:path';
import { isInside } from '../support/files/file-name.ts';
import { isYamlFile, readJson } from '../support/files/read-document.ts';
import { readYaml } from '../support/files/read-yaml.ts';
import { InputError } from '../support/input-error.ts';
import { isObject } from '../support/json.ts';
import { isSchema } from '../schema/keywords.ts';
import { decodedFragment } from '../schema/references.ts';
import type { JsonSchema } from '../schema/types.ts';

const MAX_FILES = 5000;
/** An address often leaves out how its file's name ends. */
const ENDINGS = ['', '.json', '.schema.json', '.yaml', '.yml', '.schema.yaml'];

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The path from the referring file's folder that an address stands for, if it says one. */
function pathFor(address: string, base: string): string | undefined {
  // Sentry writes `file://name.json` for a neighbour.
  if (address.startsWith('file://')) return address.slice('file://'.length);
  if (!URL.canParse(address) && !address.startsWith('/')) return address;
  const [from, to] = [URL.parse(base), URL.parse(address, base)];
  if (!from || !to?.host || from.host !== to.host) return undefined;
  return posix.relative(posix.dirname(`${from.pathname}_`), to.pathname);
}

function hasAddress(schema: JsonSchema, uri: string): boolean {
  const id = isObject(schema) && (schema.$id ?? schema.id);
  return typeof id === 'string' && id.replace(/#$/, '') === uri;
}

/** Finds the files that the references of one schema lead to. It never uses the network. */
export class NeighbourFiles {
  readonly #main: string;
  /** The file of each document, by its address. */
  readonly #files = new Map<string, string>();

  constructor(main: string) {
    this.#main = resolve(main);
  }

  get isUnused(): boolean {
    return this.#files.size === 0;
  }

  fileAt(uri: string): string | undefined {
    return this.#files.get(uri);
  }

  isMain(uri: string): boolean {
    return this.#files.get(uri) === this.#main;
  }

  /** The document at `uri`, which the document `from`, under the address `base`, wrote as `address`. */
  read(uri: string, address: string, from: string, base: string): JsonSchema | undefined {
    const folder = dirname(this.#files.get(from) ?? this.#main);
    const path = pathFor(address, base);
    const stem =
      path === undefined
        ? join(folder, basename(decodedFragment(address)))
        : resolve(folder, decodedFragment(path));
    for (const file of ENDINGS.map((ending) => stem + ending).filter(isFile)) {
      const schema = this.#readFile(file);
      // A file that only shares its name with an address on another host must claim that address.
      if (path === undefined && !hasAddress(schema, uri)) continue;
      this.#files.set(uri, file);
      return schema;
    }
    return undefined;
  }

  #readFile(file: string): JsonSchema {
    const name = relative('.', file);
    // A downloaded schema must not pull a private file into a pact.
    const isNear = (folder: string): boolean => isInside(realpathSync(folder), realpathSync(file));
    if (![dirname(this.#main), '.'].some(isNear)) {
      throw new InputError(
        `refers to ${name}, which is outside its own folder and the working folder. Run from a folder that holds both.`,
      );
    }
    if (this.#files.size === MAX_FILES) {
      throw new InputError(`refers to more than the limit of ${MAX_FILES} files`);
    }
    const document = isYamlFile(name) ? readYaml(name) : readJson(name);
    if (isSchema(document)) return document;
    throw new InputError(`refers to ${name}, which is not a JSON Schema`);
  }
}
