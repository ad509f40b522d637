import { loadTypeBox } from '../support/on-demand.cjs';
import { InputError } from '../support/input-error.ts';
import { isObject } from '../support/json.ts';
import { valueAt } from '../support/pointer.ts';
import { type Draft, draftNamed, isBefore2019 } from './drafts.ts';
import { forEachSubschema, isSchema, malformed } from './keywords.ts';
import type { JsonSchema, SchemaObject } from './types.ts';

const MAX_SUBSCHEMAS = 500_000;

export function limitSubschemas(count: number): void {
  if (count < MAX_SUBSCHEMAS) return;
  throw new InputError(`has more than the limit of ${MAX_SUBSCHEMAS} subschemas`);
}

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

/** Gives the document at `uri`, which a reference at `from` wrote as `address`. */
type LoadDocument = (uri: string, address: string, from: SchemaLocation) => JsonSchema | undefined;

/** Deep in folders, so that `../a.json` and `a.json` stay two addresses. */
const UNNAMED_DOCUMENT = `schema://unnamed/${'_/'.repeat(32)}`;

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
  readonly #load: LoadDocument | undefined;

  constructor(
    schema: JsonSchema,
    documents: Readonly<Record<string, JsonSchema>>,
    draft: Draft,
    load?: LoadDocument,
  ) {
    this.#load = load;
    this.#documents = documents;
    this.root = this.#index(schema, '', this.#addResource(UNNAMED_DOCUMENT, draft, schema, ''));
  }

  /** The place of a subschema of `parent`. */
  inside(parent: SchemaLocation, source: JsonSchema, pointer: string): SchemaLocation {
    return this.#places.get(pointer) ?? this.#index(source, pointer, parent.resource);
  }

  hasDocumentFor(from: SchemaLocation, reference: string): boolean {
    return !!this.#resourceAt(splitFragment(reference)[0], from);
  }

  follow(from: SchemaLocation, keyword: string, reference: string): SchemaLocation {
    const [address, fragment] = splitFragment(reference);
    const resource = this.#resourceAt(address, from);
    const target = resource && this.#placeIn(resource, decodedFragment(fragment));
    if (target) return target;
    const fault = resource
      ? 'which is not in the schema.'
      : 'which is another document. Nothing is fetched: save it beside the file of this schema, or copy it into $defs.';
    throw malformed(`${from.pointer}/${keyword}`, `points to ${reference}, ${fault}`);
  }

  #placeIn(resource: Resource, fragment: string): SchemaLocation | undefined {
    if (fragment !== '' && !fragment.startsWith('/')) return resource.anchors.get(fragment);
    const pointer = resource.pointer + fragment;
    const source = valueAt(resource.source, fragment);
    if (!isSchema(source)) return undefined;
    return this.#places.get(pointer) ?? this.#index(source, pointer, resource);
  }

  #resourceAt(address: string, from: SchemaLocation): Resource | undefined {
    const { draft, uri: base } = from.resource;
    const uri = absolute(address, base);
    if (this.#resources.has(uri)) return this.#resources.get(uri);
    const known: Record<string, JsonSchema> = { ...loadTypeBox().Meta, ...this.#documents };
    const document =
      Object.entries(known).find(([name]) => splitFragment(name)[0] === uri)?.[1] ??
      this.#load?.(uri, address, from);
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
    return draftNamed($schema, pointer);
  }

  #index(source: JsonSchema, pointer: string, resource: Resource): SchemaLocation {
    const place = { source, pointer, resource };
    limitSubschemas(this.#places.size);
    this.#places.set(pointer, place);
    if (typeof source === 'boolean') return place;

    const { $ref, $anchor, $dynamicAnchor, $recursiveAnchor } = source;
    // A definition that was copied from another file keeps that file's draft.
    if (source.$schema !== undefined && /\/(\$defs|definitions)\/[^/]+$/.test(pointer)) {
      place.resource = { ...resource, draft: this.#draftOf(source, pointer) ?? resource.draft };
    }
    const $id = source.$id ?? (place.resource.draft === 'draft-04' ? source.id : undefined);
    const isHidden =
      isBefore2019(resource.draft) && $ref !== undefined && pointer !== resource.pointer;
    if (typeof $id === 'string' && !isHidden) {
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
