import { InputError, within } from '../support/input-error.ts';
import { isObject, type Json } from '../support/json.ts';
import { obtain } from '../support/lists.ts';
import { isBefore2019 } from '../schema/drafts.ts';
import { NOTES_KEYWORD } from '../schema/extension.ts';
import { malformed, mapSubschemas, refuseNonSchema } from '../schema/keywords.ts';
import { References, type SchemaLocation } from '../schema/references.ts';
import type { JsonSchema, SchemaObject } from '../schema/types.ts';
import { NeighbourFiles } from './neighbour-files.ts';
import { digitsOf } from '../schema/digits.ts';
import { stemOf } from '../support/files/file-name.ts';

/** The address of the document that holds a place. Empty for the main one. */
const documentOf = ({ pointer }: SchemaLocation): string =>
  pointer.startsWith('/') ? '' : pointer.replace(/#.*/s, '');

const toReference = (pointer: string): string =>
  `#${pointer.replaceAll(/[\s"#%<>[\\\]^`{|}]/g, encodeURIComponent)}`;

function hasOuterReference(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  const { $ref } = value as SchemaObject;
  if (typeof $ref === 'string' && !$ref.startsWith('#')) return true;
  return Object.values(value).some(hasOuterReference);
}

/** What is copied ends up in pacts, so it must be a schema, and lose nothing on the way. */
function checkCopyable({ source, resource }: SchemaLocation): void {
  if (isObject(source)) refuseNonSchema(source);
  const notes = isObject(resource.source) && resource.source[NOTES_KEYWORD];
  if (isObject(notes) && (notes.losses ?? notes.rules)) {
    throw new InputError(
      `has rules or losses under ${NOTES_KEYWORD}, which a $ref does not carry. Move them to the schema that refers to it.`,
    );
  }
}

/**
 * The schema of `file` as one document. What it refers to in neighbouring files is copied into its
 * definitions, and every `$ref` becomes a pointer from its root. Any other schema comes back as it is.
 */
export function bundleSchema(document: Json, file: string): Json {
  if (!isObject(document) || !hasOuterReference(document)) return document;
  const files = new NeighbourFiles(file);
  const references = new References(document, {}, 'unstated', (uri, address, from) =>
    files.read(uri, address, documentOf(from), from.resource.uri),
  );
  const { root } = references;
  const holder = isBefore2019(root.resource.draft) ? 'definitions' : '$defs';
  const taken = new Set(Object.keys(document[holder] ?? {}));
  const names = new Map<SchemaLocation, string>();
  const copies = new Map<SchemaLocation, JsonSchema>();
  let dynamicAt: string | undefined;

  function nameFor(target: SchemaLocation): string {
    const path = files.fileAt(documentOf(target)) ?? '';
    within(path, () => checkCopyable(target));
    const key = /#.*\/([^/]*)$/s.exec(target.pointer)?.[1];
    const stem = stemOf(path);
    const wanted = (key === undefined ? stem : `${stem}.${key}`).replaceAll(/[^\w.-]/g, '_');
    let name = wanted;
    for (let number = 2; taken.has(name); number++) name = `${wanted}-${number}`;
    taken.add(name);
    return name;
  }

  function rewritten(place: SchemaLocation, reference: string): string {
    // A reference that leads nowhere is refused later, if a message can reach it.
    if (!references.hasDocumentFor(place, reference)) return reference;
    if (place.resource === root.resource && /^#(\/|$)/.test(reference)) return reference;
    const target = references.follow(place, '$ref', reference);
    const address = documentOf(target);
    if (address === '') return toReference(target.pointer);
    if (files.isMain(address)) return toReference(target.pointer.slice(address.length + 1));
    // A meta-schema is known by its address everywhere.
    if (!files.fileAt(address)) return reference;
    return `#/${holder}/${obtain(names, target, () => nameFor(target))}`;
  }

  function copy(place: SchemaLocation): JsonSchema {
    const { source, pointer } = place;
    if (!isObject(source)) return source;
    // An address or anchor of its own would change where a pointer leads.
    const {
      $id,
      $anchor: _anchor,
      ...own
    }: Record<string, unknown> = { ...source, ...digitsOf(source) };
    if (place !== root && typeof own.id === 'string') delete own.id;
    if (documentOf(place) !== '') {
      for (const keyword of ['$schema', '$defs', 'definitions', NOTES_KEYWORD]) delete own[keyword];
    }
    const copied = mapSubschemas(own, pointer, (inner, at) =>
      copy(references.inside(place, inner, at)),
    );
    if (typeof own.$ref === 'string') copied.$ref = rewritten(place, own.$ref);
    if (own.$dynamicRef ?? own.$recursiveRef) dynamicAt ??= pointer;
    return place === root && $id !== undefined ? { $id, ...copied } : copied;
  }

  /** A part that is written in another draft says so. */
  function withDraft(copied: JsonSchema, { resource }: SchemaLocation): JsonSchema {
    const $schema = isObject(resource.source) ? resource.source.$schema : undefined;
    const isSame = resource.draft === root.resource.draft || $schema === undefined;
    return isSame || !isObject(copied) ? copied : { $schema, ...copied };
  }

  const bundle = copy(root) as SchemaObject;
  // Copying a part may add further ones, which this loop then reaches.
  for (const target of names.keys()) copies.set(target, withDraft(copy(target), target));
  if (files.isUnused) return document;
  if (dynamicAt !== undefined) {
    throw malformed(dynamicAt, 'has a dynamic reference. Keep such a schema in one file.');
  }
  const added = [...names].map(([target, name]) => [name, copies.get(target)]);
  const definitions = { ...(bundle[holder] as object), ...Object.fromEntries(added) };
  return { ...bundle, [holder]: definitions } as Json;
}
