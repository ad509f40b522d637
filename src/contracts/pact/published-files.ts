import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fromFileName, toFileName } from '../../support/files/file-name.ts';
import { readText } from '../../support/files/read-document.ts';
import { writeAtomically } from '../../support/files/write-file.ts';
import { InputError, within } from '../../support/input-error.ts';
import { isObject } from '../../support/json.ts';
import { canonicalJson } from '../../support/canonical.ts';
import type { JsonSchema, MessageSchema } from '../../schema/types.ts';
import { checkedSchemaIn, readWholeDocument } from './document-kind.ts';
import { publishedKey, type PublishedSchema, type SchemaAddress } from './published.ts';
import { NOTES_KEYWORD, toSchemaDocument } from '../../schema/extension.ts';
import { namesIn, type ReadOptions } from './read-pacts.ts';

const SCHEMA_FILE = /^(.+)\.schema\.(?:json|ya?ml)$/i;

/** How earlier releases marked the file of an entry with `to`. */
const OLDER_MARK = 'Written from a contract for this counterpart.';

/** What `verify` wrote a file from. It deletes such a file once that no longer describes the type. */
type Origin = 'contract' | 'tool list';

export interface PublishedFile {
  file: string;
  published: PublishedSchema;
  /** Absent for a file that somebody wrote by hand. */
  writtenFrom?: Origin;
}

/** Reads a JSON or YAML schema file. A malformed schema is an InputError that names the file. */
export async function readSchemaFile(file: string): Promise<MessageSchema> {
  const document = await readWholeDocument(file);
  return within(file, () => checkedSchemaIn(document));
}

function originOf(document: unknown): Origin | undefined {
  if (!isObject(document)) return undefined;
  if (document.$comment === OLDER_MARK) return 'contract';
  const notes = document[NOTES_KEYWORD];
  const origin = isObject(notes) && notes.writtenFrom;
  return origin === 'contract' || origin === 'tool list' ? origin : undefined;
}

/** The mark stands among our notes, so that it is no part of the schema that a broker keeps. */
function marked(document: JsonSchema, writtenFrom: Origin | undefined): JsonSchema {
  if (!writtenFrom || !isObject(document)) return document;
  return { ...document, [NOTES_KEYWORD]: { ...(document[NOTES_KEYWORD] as object), writtenFrom } };
}

function* filesIn(
  folder: string,
  owner: Omit<SchemaAddress, 'type'>,
): Generator<[string, SchemaAddress]> {
  for (const name of namesIn(folder, { optional: true }) ?? []) {
    const path = join(folder, name);
    const type = SCHEMA_FILE.exec(name)?.[1];
    if (type !== undefined) yield [path, { ...owner, type: fromFileName(type) }];
    else if (owner.peer === undefined) yield* filesIn(path, { ...owner, peer: fromFileName(name) });
  }
}

interface ReadPublishedOptions extends ReadOptions {
  /** Read the schemas of this agent only. */
  agent?: string;
}

/** Reads `<folder>/<agent>/{sends,accepts}/[<peer>/]<type>.schema.{json,yaml,yml}`. */
export async function readPublished(
  folder: string,
  options?: ReadPublishedOptions,
): Promise<PublishedSchema[]> {
  return (await readPublishedFiles(folder, options)).map(({ published }) => published);
}

export async function readPublishedFiles(
  folder: string,
  options: ReadPublishedOptions = {},
): Promise<PublishedFile[]> {
  const agents = namesIn(folder, options);
  if (!agents) throw new InputError(`${folder}: is a file, and published schemas are a folder`);
  const files = new Map<string, string>();
  const schemas: PublishedFile[] = [];
  for (const name of agents) {
    const agent = fromFileName(name);
    if (options.agent !== undefined && options.agent !== agent) continue;
    const directions = namesIn(join(folder, name), { optional: true }) ?? [];
    for (const direction of directions.filter((each) => each === 'sends' || each === 'accepts')) {
      for (const [file, place] of filesIn(join(folder, name, direction), { agent, direction })) {
        const twin = files.get(publishedKey(place));
        if (twin) throw new InputError(`${twin} and ${file} describe the same type. Keep one.`);
        files.set(publishedKey(place), file);
        const document = await readWholeDocument(file);
        // The same object, so that it keeps the checker that was made for it.
        const published = Object.assign(
          within(file, () => checkedSchemaIn(document)),
          place,
        );
        schemas.push({ file, published, writtenFrom: originOf(document) });
      }
    }
  }
  return schemas;
}

/** Where the file system ignores case, the file that exists may be that of another type. */
function refuseOtherCase(file: string): void {
  const own = basename(file).normalize();
  if (namesIn(dirname(file))?.some((name) => name.normalize() === own)) return;
  throw new InputError(`${file}: would replace a schema whose name differs only in case.`);
}

/** Writes each schema as JSON unless its file already says the same. Returns the files. */
export function writePublished(
  folder: string,
  schemas: readonly PublishedSchema[],
  writtenFrom?: Origin,
): string[] {
  return schemas.map(({ agent, direction, peer, type, ...schema }) => {
    const parts = [agent, direction, peer ?? [], type].flat().map(toFileName);
    const stem = `${join(folder, ...parts)}.schema`;
    const byHand = [`${stem}.yaml`, `${stem}.yml`].find((file) => existsSync(file));
    if (byHand) {
      throw new InputError(`${byHand} describes ${type}, and so does a contract. Keep one.`);
    }
    const file = `${stem}.json`;
    const text = `${canonicalJson(marked(toSchemaDocument(schema), writtenFrom), 2)}\n`;
    if (existsSync(file)) {
      if (readText(file) === text) return file;
      refuseOtherCase(file);
    }
    writeAtomically(file, text);
    return file;
  });
}
