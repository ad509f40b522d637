import { isUtf8 } from 'node:buffer';
import { isPointer, namesAmong } from '../../support/setting-values.ts';
import type { Json, JsonObject } from '../../support/json.ts';
import { childPointer } from '../../support/pointer.ts';
import { KEY_MARK } from '../../schema/diagnosis/masks.ts';
import { PointerTree } from '../../schema/pointer-tree.ts';
import { REDACTED } from './credentials.ts';
import { type JsonChanges, mayRepeatKey, parseContainer, rewriteJson } from './json-text.ts';
import { chosenKey, randomKey } from './mask-key.ts';
import type { MaskedBody } from './masked-body.ts';
import { Masker } from './masker.ts';
import { findSensitive, replaceSpans, type SensitiveSpan } from './sensitive-text.ts';
import { LeftOut } from '../sinks/snapshot.ts';
import { commandBefore, headingsIn, labelBefore, labelOf } from './value-labels.ts';
import { bytesOf } from './json-bytes.ts';
import { isSecretAt, type NamedPlace, namesCredential, remembered } from './named-secrets.ts';
import { MAX_LINE_BYTES } from '../../support/lines.ts';
import { exactValue, numeralAt, withNotesOf } from '../../support/numerals.ts';

/** A place is a JSON Pointer in which `*` is any one key, or a field's name at any depth. */
export interface RedactionOptions {
  /** Places to mask besides credentials and personal data. */
  redact?: readonly string[] | undefined;
  /** Places to leave as they are. */
  keep?: readonly string[] | undefined;
  /** Equal values get equal masks under one key. Default `AGENT_PACT_MASK_KEY`. */
  maskKey?: string | undefined;
}

/**
 * Gives the body without its secrets. The one that was given stays as it is, and so do the places
 * in it that are `masked` already.
 */
export type Redactor = (
  body: Json,
  masked?: readonly string[],
) => MaskedBody & { redacted: string[]; masked: string[] };

/** What is looked for, and what takes its place. */
interface RedactionStyle {
  find: (text: string) => SensitiveSpan[];
  text: (secret: string) => string;
  number: (secret: number | bigint) => Json;
}

/** A place in a body, with the pointers that lead to or through it. */
interface RedactionPlace extends NamedPlace {
  outer: RedactionPlace | undefined;
  key: string;
  found: Replaced;
  asked: PointerTree | undefined;
  kept: PointerTree | undefined;
  done: PointerTree | undefined;
  isAsked: boolean;
  /** The words of a command that stand before it. */
  lead?: string;
  /** How it was written, if it is a number that does not show that. */
  numeral?: string | undefined;
  /** The names of the columns, where it holds the rows of a table. */
  headings?: Json[];
}

/** What has been replaced in one body, or in one JSON text within it. */
interface Replaced {
  redacted: string[];
  masked: string[];
  /** The length of all the pointers. A long key above many masks multiplies it. */
  length: number;
  /** Kept in place of the pointers, for JSON text. */
  changes?: JsonChanges;
}

/** Not even a PIN is shorter. */
const MIN_SENSITIVE_NUMBER = 1000;

/** Only its label tells whether such a text is a telephone number or an order number. */
const NUMERAL = /^[+(]?\d[\d ().-]{3,24}$/;
const FIELD_NAME = /^[A-Za-z_$@.-]{0,32}(?:\d{1,3}[A-Za-z_$@.-]{0,32})?$/;

const pointerOf = ({ outer, key }: RedactionPlace): string =>
  outer ? childPointer(pointerOf(outer), key) : '';

function redactorIn(style: RedactionStyle, { redact = [], keep = [] }: RedactionOptions): Redactor {
  const [askedNames, keptNames] = [new Set(namesAmong(redact)), new Set(namesAmong(keep))];
  const asked = PointerTree.of(redact.filter(isPointer));
  const kept = PointerTree.of(keep.filter(isPointer));
  const isSensitiveKey = remembered((key) => style.find(key).length > 0);

  function inside(outer: RedactionPlace, key: string, label: string): RedactionPlace {
    const [askedHere, keptHere] = [outer.asked?.at(key), outer.kept?.at(key)];
    return {
      outer,
      key,
      label,
      found: outer.found,
      asked: askedHere,
      kept: keptHere,
      done: outer.done?.at(key),
      isAsked: outer.isAsked || !!askedHere?.isNamed || askedNames.has(key),
      isKept: outer.isKept || !!keptHere?.isNamed || keptNames.has(key),
      isInSecret: outer.isInSecret || namesCredential(outer.label),
    };
  }

  function note(place: RedactionPlace, mark = ''): void {
    const { found } = place;
    if (found.changes) return;
    const pointer = pointerOf(place);
    found.length += pointer.length;
    if (found.length > MAX_LINE_BYTES) throw new RangeError('it has too many places to mask');
    if (found.redacted.at(-1) !== pointer) found.redacted.push(pointer);
    found.masked.push(pointer + mark);
  }

  /** Returns `value` itself if nothing in it changes. A snapshot also holds what is not yet JSON. */
  function clean(value: Json, place: RedactionPlace): Json {
    if (place.done?.isNamed && !place.isAsked) return value;
    // A place that was asked for is listed once, however much it holds.
    if (
      place.isAsked &&
      !place.outer?.isAsked &&
      value !== undefined &&
      !(value instanceof LeftOut)
    )
      note(place);
    if (value === REDACTED && isSecretAt(place, value)) {
      // Somebody has taken it out before, so its shape is not that of what was sent.
      place.found.redacted.push(pointerOf(place));
      return value;
    }
    if (typeof value !== 'object') {
      const cleaned = cleanLeaf(value, place);
      if (Object.is(cleaned, value)) return value;
      if (!place.isAsked) note(place);
      place.found.changes?.values.set(value, cleaned);
      return cleaned;
    }
    if (value === null) return value;
    if (Array.isArray(value)) return cleanList(value, place);
    if (value instanceof LeftOut) {
      place.found.redacted.push(pointerOf(place));
      return value.note;
    }
    const object = ArrayBuffer.isView(value) ? JSON.parse(JSON.stringify(value)) : value;
    return cleanObject(object as JsonObject, place);
  }

  function cleanLeaf(value: string | number | boolean, place: RedactionPlace): Json {
    if (typeof value === 'string') {
      return place.isAsked || isSecretAt(place, value)
        ? style.text(value)
        : cleanText(value, place);
    }
    if (typeof value === 'boolean') return value && !place.isAsked;
    if (!Number.isFinite(value)) return value;
    // A long card number is known by its last digit, which a number may have rounded.
    const exact = place.numeral === undefined ? value : exactValue(place.numeral);
    const isLong = Number.isInteger(value) && value >= MIN_SENSITIVE_NUMBER;
    const isSensitive =
      place.isAsked ||
      isSecretAt(place, value) ||
      (isLong && spansOfNumeral(`${exact}`, place).length > 0);
    return isSensitive ? style.number(exact) : value;
  }

  function spansOfNumeral(
    numeral: string,
    { label, outer, isKept }: RedactionPlace,
  ): SensitiveSpan[] {
    if (isKept || namesCredential(label)) return [];
    // `phone: { number }` is a phone number.
    const name = /^(?:number|value)$/.test(label) ? `${outer?.label ?? ''} ${label}` : label;
    return spansAfter(`${name}: `, numeral);
  }

  function spansAfter(lead: string, text: string): SensitiveSpan[] {
    if (lead === '') return style.find(text);
    return style
      .find(lead + text)
      .filter(({ end }) => end > lead.length)
      .map(({ start, end, kind }) => ({
        start: Math.max(0, start - lead.length),
        end: end - lead.length,
        kind,
      }));
  }

  function cleanText(text: string, place: RedactionPlace): string {
    const inner = parseContainer(text);
    if (inner !== undefined) {
      const changes: JsonChanges = { keys: new Map(), values: new Map(), keyCount: 0 };
      const found = { redacted: [], masked: [], length: 0, changes };
      const cleaned = clean(inner, { ...place, found });
      const isClean = cleaned === inner && !mayRepeatKey(text, changes);
      return isClean ? text : rewriteJson(text, cleaned, changes);
    }
    if (place.isKept) return text;
    const spans =
      NUMERAL.test(text) && !place.lead
        ? spansOfNumeral(text, place)
        : spansAfter(place.lead ?? '', text);
    return replaceSpans(text, spans, style.text);
  }

  function cleanList(list: Json[], place: RedactionPlace): Json {
    let copy: Json[] | undefined;
    for (let index = 0; index < list.length; index++) {
      const item = list[index] as Json;
      const isCell = typeof item !== 'object';
      const headings = isCell ? (place.headings ?? place.outer?.headings) : undefined;
      const heading = headings !== list && headings?.[index];
      const label =
        typeof heading === 'string' ? heading : (labelBefore(list, index) ?? place.label);
      const member = inside(place, `${index}`, label);
      if (typeof item === 'number') member.numeral = numeralAt(list, index);
      member.lead = commandBefore(list, index, place.lead);
      const cleaned = clean(item, member);
      if (!Object.is(cleaned, item)) (copy ??= [...list])[index] = cleaned;
    }
    return copy ? withNotesOf(list, copy) : list;
  }

  function cleanBytes(object: JsonObject, bytes: Buffer, place: RedactionPlace): Json {
    // Latin-1 has one character for each byte, so it reads any bytes and gives them back.
    const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
    const text = bytes.toString(encoding);
    const cleaned = cleanLeaf(text, place) as string;
    if (cleaned === text) return object;
    if (!place.isAsked) note(place);
    const data = [...Buffer.from(cleaned, encoding)];
    return object.type === 'Buffer' ? { ...object, data } : Object.fromEntries(data.entries());
  }

  function cleanKey(key: string, place: RedactionPlace): string {
    const isHidden =
      place.isAsked || (!place.isKept && (place.isInSecret || namesCredential(place.label)));
    if (isHidden && !FIELD_NAME.test(key)) return style.text(key);
    return !place.isKept && isSensitiveKey(key)
      ? replaceSpans(key, style.find(key), style.text)
      : key;
  }

  function cleanObject(object: JsonObject, place: RedactionPlace): Json {
    const keys = Object.keys(object);
    const { changes } = place.found;
    if (changes) changes.keyCount += keys.length;
    const bytes = bytesOf(object, keys);
    if (bytes) return cleanBytes(object, bytes, place);
    let entries: [string, Json][] | undefined;
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index] as string;
      const value = object[key] as Json;
      const member = inside(place, key, labelOf(object, keys, key));
      if (typeof value === 'number') member.numeral = numeralAt(object, key);
      if (Array.isArray(value)) member.headings = headingsIn(object, keys, key);
      if (key === 'args' && typeof object.command === 'string') member.lead = object.command;
      if (value !== undefined && !place.done?.at(key + KEY_MARK)?.isNamed) {
        member.key = cleanKey(key, place);
      }
      if (member.key !== key) {
        if (member.key.includes(REDACTED)) member.key += index;
        note(member, KEY_MARK);
        changes?.keys.set(key, member.key);
      }
      const cleaned = clean(value, member);
      if (member.key === key && Object.is(cleaned, value)) continue;
      (entries ??= Object.entries(object))[index] = [member.key, cleaned];
    }
    return entries
      ? withNotesOf(
          object,
          Object.fromEntries(entries),
          entries.map(([key]) => key),
        )
      : object;
  }

  return (body, masked) => {
    const found: Replaced = { redacted: [], masked: [], length: 0 };
    const root: RedactionPlace = {
      outer: undefined,
      key: '',
      label: '',
      found,
      asked,
      kept,
      done: PointerTree.of(masked),
      isAsked: !!asked?.isNamed,
      isKept: !!kept?.isNamed,
      isInSecret: false,
    };
    return { body: clean(body, root), redacted: found.redacted, masked: found.masked };
  };
}

/**
 * Masks credentials and personal data, known by their field's name or by their look, and any
 * further places. `defaultKey` gives the key of the masks where the user has chosen none.
 */
export function createRedactor(options: RedactionOptions = {}, defaultKey = randomKey): Redactor {
  const key = chosenKey(options.maskKey);
  const masker = new Masker(() => key ?? defaultKey());
  const style: RedactionStyle = {
    find: findSensitive,
    text: (secret) => masker.text(secret),
    number: (secret) => masker.number(secret),
  };
  return redactorIn(style, options);
}

/** For an example that is committed: a placeholder for each credential, the same on every run. */
export function createCredentialRemover(keep: readonly string[] | undefined): Redactor {
  const style: RedactionStyle = {
    find: (text) => findSensitive(text).filter(({ kind }) => kind === 'secret'),
    text: () => REDACTED,
    number: () => REDACTED,
  };
  return redactorIn(style, { keep });
}
