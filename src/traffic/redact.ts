import { InputError } from '../finding/input-error.ts';
import type { Json, JsonObject } from '../finding/json.ts';
import { childPointer, matchesPointer, pointerKeys } from '../finding/pointer.ts';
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

export interface Redacted {
  body: Json;
  /** JSON Pointers to what was replaced, wholly or in part. */
  redacted: string[];
}

export interface Redactor {
  /** The body without its secrets. The one that was given stays as it is. */
  (body: Json): Redacted;
  /** Texts of which a body holds one, in a key or in JSON text, if it has one of the places. */
  signs: readonly string[];
}

type PlaceTest = (pointer: string) => boolean;

const isPointer = (place: string): boolean => place === '' || place.startsWith('/');

function placeTest(places: readonly string[]): PlaceTest {
  if (!Array.isArray(places as unknown))
    throw new InputError('Give the places to redact or keep as a list.');
  const tests = places.map((place): PlaceTest => {
    if (isPointer(place)) return (pointer) => matchesPointer(place, pointer);
    if (/[./*[]/.test(place)) {
      const meant = ['', ...place.split(/[./[\]]+/).filter((key) => key && key !== '$')].join('/');
      throw new InputError(`"${place}" is not a field's name or a JSON Pointer. Write ${meant}.`);
    }
    const end = childPointer('', place);
    return (pointer) => pointer.endsWith(end);
  });
  return (pointer) => tests.some((test) => test(pointer));
}

/** A key on the way to the place, or nothing if any body can have the place. */
function signOf(place: string): string {
  const keys = isPointer(place) ? pointerKeys(place) : [place];
  return keys.findLast((key) => /^[a-z_][\w-]*$/i.test(key)) ?? '';
}

/** Flags and empty values give nothing away, and a number of tokens is no token. */
function isSecretUnder(name: Json | undefined, value: Json): boolean {
  if (typeof name !== 'string' || !isCredentialName(name)) return false;
  if (typeof value === 'number') return !/.token$|^pass$/i.test(name);
  return value !== null && value !== '' && typeof value !== 'boolean';
}

function parseContainer(text: string): Json | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

/** Removes credentials, known by their field's name or by their look, and any further places. */
export function createRedactor({ redact = [], keep = [] }: RedactionOptions = {}): Redactor {
  const isAskedFor = placeTest(redact);
  const isKept = placeTest(keep);
  const signs = [...redact, ...keep].map(signOf);
  const mayApplyTo = (text: string): boolean =>
    signs.some((sign) => text.includes(sign)) || mayHoldCredentials(text);

  /** Returns `value` itself if nothing in it changes. `isSecret` is what its name says. */
  function clean(value: Json, at: string, isSecret: boolean, found: string[], kept = false): Json {
    kept ||= isKept(at);
    if (isAskedFor(at) || (isSecret && !kept)) {
      found.push(at);
      return REDACTED;
    }
    if (typeof value === 'string') {
      const text = mayApplyTo(value) ? cleanText(value, at, kept) : value;
      if (text !== value) found.push(at);
      return text;
    }
    if (typeof value !== 'object' || value === null) return value;
    const before = found.length;
    const copy = Array.isArray(value)
      ? cleanList(value, at, found, kept)
      : cleanObject(value, at, found, kept);
    return found.length === before ? value : copy;
  }

  function cleanText(text: string, at: string, kept: boolean): string {
    const inner = parseContainer(text);
    if (inner === undefined) return kept ? text : withoutCredentials(text);
    const cleaned = clean(inner, at, false, [], kept);
    return cleaned === inner ? text : JSON.stringify(cleaned);
  }

  function cleanList(list: Json[], at: string, found: string[], kept: boolean): Json {
    return list.map((item, index) => {
      // A header as a pair, or a flag and its value among a command's arguments.
      const label = list[index - 1];
      const isLabel = typeof label === 'string' && /^[\w-]+$/.test(label);
      const isLabelled = isLabel && (list.length === 2 || label.startsWith('--'));
      return clean(item, `${at}/${index}`, isLabelled && isSecretUnder(label, item), found, kept);
    });
  }

  function cleanObject(object: JsonObject, at: string, found: string[], kept: boolean): Json {
    const before = found.length;
    let hasSecretKey = false;
    const entries = Object.entries(object).map(([key, value], index) => {
      const label = key === 'value' ? (object.name ?? object.key) : key;
      const cleaned = clean(value, childPointer(at, key), isSecretUnder(label, value), found, kept);
      if (kept || !holdsCredentials(key)) return [key, cleaned];
      hasSecretKey = true;
      return [`${REDACTED}${index}`, cleaned];
    });
    // A path through such a key would spell it out.
    if (hasSecretKey) found.splice(before, Infinity, at);
    return Object.fromEntries(entries) as JsonObject;
  }

  function redactor(body: Json): Redacted {
    const redacted: string[] = [];
    return { body: clean(body, '', false, redacted), redacted };
  }
  return Object.assign(redactor, { signs });
}
