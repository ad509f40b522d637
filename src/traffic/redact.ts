import { isPointer, namesAmong } from '../files/setting-values.ts';
import type { Json, JsonObject } from '../finding/json.ts';
import { childPointer, pointerKeys } from '../finding/pointer.ts';
import { PointerTree } from '../schema/pointer-tree.ts';
import {
  holdsCredentials,
  isCredentialName,
  mayHoldCredentials,
  REDACTED,
  withoutCredentials,
} from './credentials.ts';

/** A place is a JSON Pointer in which `*` is any one key, or a field's name at any depth. */
export interface RedactionOptions {
  /** Places to redact besides credentials. */
  redact?: readonly string[] | undefined;
  /** Places that only look like credentials. */
  keep?: readonly string[] | undefined;
}

interface Redacted {
  body: Json;
  /** JSON Pointers to what was replaced, wholly or in part. */
  redacted: string[];
}

interface Places {
  names: ReadonlySet<string>;
  pointers: PointerTree | undefined;
  /** Texts of which a body holds one, in a key or in JSON text, if it has one of the places. */
  signs: readonly string[];
}

export interface Redactor {
  /** The body without its secrets. The one that was given stays as it is. */
  (body: Json): Redacted;
  asked: Places;
  kept: Places;
  /** The signs of both. */
  signs: readonly string[];
}

/** A place in a body, with the pointers that lead to or through it. */
interface Spot {
  pointer: string;
  asked: PointerTree | undefined;
  kept: PointerTree | undefined;
  isAsked: boolean;
  isKept: boolean;
}

/** A key on the way to the place, or nothing if any body can have the place. */
function signOf(place: string): string {
  const keys = isPointer(place) ? pointerKeys(place) : [place];
  return keys.findLast((key) => /^[a-z_][\w-]*$/i.test(key)) ?? '';
}

function toPlaces(places: readonly string[]): Places {
  const names = namesAmong(places);
  const pointers = PointerTree.of(places.filter(isPointer));
  return { names: new Set(names), pointers, signs: places.map(signOf) };
}

/** Flags and empty values give nothing away, and a number of tokens is no token. */
function isSecretUnder(name: Json | undefined, value: Json): boolean {
  if (typeof name !== 'string' || !mayHoldCredentials(name) || !isCredentialName(name))
    return false;
  if (typeof value === 'number') return !/.token$|^pass$/i.test(name);
  return value !== null && value !== '' && typeof value !== 'boolean';
}

/** What says whether a field is secret: its key, or its neighbour, as in `{ name, value }`. */
function labelOf(object: JsonObject, key: string): Json | undefined {
  if (key === 'value') return object.name ?? object.key;
  return key === 'Value' ? (object.Name ?? object.Key) : key;
}

export const mayBeContainer = (text: string): boolean => /^\s*[[{]/.test(text);

function parseContainer(text: string): Json | undefined {
  if (!mayBeContainer(text)) return undefined;
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

/** Removes credentials, known by their field's name or by their look, and any further places. */
export function createRedactor({ redact = [], keep = [] }: RedactionOptions = {}): Redactor {
  const [asked, kept] = [toPlaces(redact), toPlaces(keep)];
  const signs = [...asked.signs, ...kept.signs];
  const mayApplyTo = (text: string): boolean =>
    signs.some((sign) => text.includes(sign)) || mayHoldCredentials(text);

  const root: Spot = {
    pointer: '',
    asked: asked.pointers,
    kept: kept.pointers,
    isAsked: !!asked.pointers?.isNamed,
    isKept: !!kept.pointers?.isNamed,
  };

  function inside(outer: Spot, key: string): Spot {
    const [askedHere, keptHere] = [outer.asked?.at(key), outer.kept?.at(key)];
    return {
      pointer: childPointer(outer.pointer, key),
      asked: askedHere,
      kept: keptHere,
      isAsked: askedHere?.isNamed || asked.names.has(key),
      isKept: outer.isKept || keptHere?.isNamed || kept.names.has(key),
    };
  }

  /** Returns `value` itself if nothing in it changes. `isSecret` is what its name says. */
  function clean(value: Json, spot: Spot, isSecret: boolean, found: string[]): Json {
    if (spot.isAsked || (isSecret && !spot.isKept)) {
      found.push(spot.pointer);
      return REDACTED;
    }
    if (typeof value === 'string') {
      const text = mayApplyTo(value) ? cleanText(value, spot) : value;
      if (text !== value) found.push(spot.pointer);
      return text;
    }
    if (typeof value !== 'object' || value === null) return value;
    return Array.isArray(value) ? cleanList(value, spot, found) : cleanObject(value, spot, found);
  }

  function cleanText(text: string, spot: Spot): string {
    const inner = parseContainer(text);
    if (inner === undefined) return spot.isKept ? text : withoutCredentials(text);
    const cleaned = clean(inner, spot, false, []);
    return cleaned === inner ? text : JSON.stringify(cleaned);
  }

  function cleanList(list: Json[], spot: Spot, found: string[]): Json {
    const before = found.length;
    const items = list.map((item, index) => {
      // A header as a pair, or a flag and its value among a command's arguments.
      const label = list.at(index - 1);
      const isLabel = index > 0 && typeof label === 'string' && /^[\w-]+$/.test(label);
      const isLabelled = isLabel && (list.length === 2 || label.startsWith('--'));
      return clean(item, inside(spot, `${index}`), isLabelled && isSecretUnder(label, item), found);
    });
    return found.length === before ? list : items;
  }

  function cleanObject(object: JsonObject, spot: Spot, found: string[]): Json {
    const before = found.length;
    let hasSecretKey = false;
    const entries = Object.keys(object).map((key, index) => {
      const value = object[key] as Json;
      const isSecret = isSecretUnder(labelOf(object, key), value);
      const cleaned = clean(value, inside(spot, key), isSecret, found);
      if (spot.isKept || !holdsCredentials(key)) return [key, cleaned];
      hasSecretKey = true;
      return [`${REDACTED}${index}`, cleaned];
    });
    // A path through such a key would spell it out.
    if (hasSecretKey) found.splice(before, Infinity, spot.pointer);
    return found.length === before ? object : (Object.fromEntries(entries) as JsonObject);
  }

  function redactor(body: Json): Redacted {
    const redacted: string[] = [];
    return { body: clean(body, root, false, redacted), redacted };
  }
  return Object.assign(redactor, { asked, kept, signs });
}
