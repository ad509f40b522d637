import { Meta } from 'typebox/schema';
import { isObject } from '../support/json.ts';
import { valueAt } from '../support/pointer.ts';
import { forEachSubschema, isSchema, malformed } from './keywords.ts';
import type { JsonSchema, SchemaObject } from './types.ts';

/** `unstated` is read as 2020-12, except that a list under `items` can only mean a tuple. */
export type Draft = 'draft-07' | '2019-09' | '2020-12' | 'unstated';

/** A document, or a part of one that has its own `$id`. */
export interface Resource {
  uri: string;
  draft: Draft;
  source: JsonSchema;
  pointer: string;
  anchors: Map<string, SchemaLocation>;
  /** `$recursiveAnchor` is the dynamic anchor with the empty name. */
  dynamicAnchors: Map<string, SchemaLocation>;
}

export interface SchemaLocation {
  source: JsonSchema;
  pointer: string;
  resource: Resource;
}

const UNNAMED_DOCUMENT = 'schema://unnamed/';

function splitFragment(reference: string): [address: string, fragment: string] {
  const hash = reference.indexOf('#');
  return hash === -1 ? [reference, ''] : [reference.slice(0, hash), reference.slice(hash + 1)];
}

function absolute(address: string, base: string): string {
  return address === '' ? base : (URL.parse(address, base)?.href ?? address);
}

export function decodedFragment(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    // Generators often leave a bare % in the name of a definition.
    return fragment;
  }
}

/** Knows where each `$id` and anchor of a schema stands, and so where a reference leads. */
export class References {
  readonly root: SchemaLocation;
  readonly #documents: Readonly<Record<string, JsonSchema>>;
  readonly #resources = new Map<string, Resource>();
  readonly #places = new Map<string, SchemaLocation>();

  constructor(schema: JsonSchema, documents: Readonly<Record<string, JsonSchema>>, draft: Draft) {
    this.#documents = documents;
    this.root = this.#index(schema, '', this.#addResource(UNNAMED_DOCUMENT, draft, schema, ''));
  }

  /** The place of a subschema of `parent`. */
  inside(parent: SchemaLocation, source: JsonSchema, pointer: string): SchemaLocation {
    return this.#places.get(pointer) ?? this.#index(source, pointer, parent.resource);
  }

  follow(from: SchemaLocation, keyword: string, reference: string): SchemaLocation {
    const [address, fragment] = splitFragment(reference);
    const resource = this.#resourceAt(absolute(address, from.resource.uri), from.resource.draft);
    const target = resource && this.#placeIn(resource, decodedFragment(fragment));
    if (target) return target;
    const fault = resource
      ? 'which is not in the schema.'
      : 'which is another document. Nothing is fetched: copy it into $defs.';
    throw malformed(`${from.pointer}/${keyword}`, `points to ${reference}, ${fault}`);
  }

  #placeIn(resource: Resource, fragment: string): SchemaLocation | undefined {
    if (fragment !== '' && !fragment.startsWith('/')) return resource.anchors.get(fragment);
    const pointer = resource.pointer + fragment;
    const source = valueAt(resource.source, fragment);
    if (!isSchema(source)) return undefined;
    return this.#places.get(pointer) ?? this.#index(source, pointer, resource);
  }

  #resourceAt(uri: string, draft: Draft): Resource | undefined {
    if (this.#resources.has(uri)) return this.#resources.get(uri);
    const known: Record<string, JsonSchema> = { ...Meta, ...this.#documents };
    const document = Object.entries(known).find(([name]) => splitFragment(name)[0] === uri)?.[1];
    if (document === undefined) return undefined;
    const pointer = `${uri}#`;
    const place = this.#index(document, pointer, this.#addResource(uri, draft, document, pointer));
    this.#resources.set(uri, place.resource);
    return place.resource;
  }

  #addResource(uri: string, inherited: Draft, source: JsonSchema, pointer: string): Resource {
    const draft = isObject(source) ? (this.#draftOf(source, pointer) ?? inherited) : inherited;
    const resource = { uri, draft, source, pointer, anchors: new Map(), dynamicAnchors: new Map() };
    this.#resources.set(uri, resource);
    return resource;
  }

  #draftOf({ $schema }: SchemaObject, pointer: string): Draft | undefined {
    if (typeof $schema !== 'string' || Object.hasOwn(this.#documents, $schema)) return undefined;
    const name = /^https?:\/\/json-schema\.org\/(?:draft[-/]([\d-]+)\/)?schema#?$/.exec($schema);
    const draft = name && (name[1] ?? 'unstated');
    if (draft === '06' || draft === '07') return 'draft-07';
    if (draft === '2019-09' || draft === '2020-12' || draft === 'unstated') return draft;
    throw malformed(`${pointer}/$schema`, `is ${$schema}. Use draft-07, 2019-09 or 2020-12.`);
  }

  #index(source: JsonSchema, pointer: string, resource: Resource): SchemaLocation {
    const place = { source, pointer, resource };
    this.#places.set(pointer, place);
    if (typeof source === 'boolean') return place;

    const { $id, $ref, $anchor, $dynamicAnchor, $recursiveAnchor } = source;
    if (typeof $id === 'string' && !(resource.draft === 'draft-07' && $ref !== undefined)) {
      const [address, anchor] = splitFragment($id);
      if (address !== '') {
        const uri = absolute(address, resource.uri);
        place.resource = this.#addResource(uri, resource.draft, source, pointer);
      }
      if (anchor !== '') place.resource.anchors.set(anchor, place);
    }
    const { anchors, dynamicAnchors } = place.resource;
    if (typeof $anchor === 'string') anchors.set($anchor, place);
    if (typeof $dynamicAnchor === 'string') {
      anchors.set($dynamicAnchor, place);
      dynamicAnchors.set($dynamicAnchor, place);
    }
    if ($recursiveAnchor === true && pointer === place.resource.pointer) {
      dynamicAnchors.set('', place);
    }
    forEachSubschema(source, pointer, (inner, at) => this.#index(inner, at, place.resource));
    return place;
  }
}
