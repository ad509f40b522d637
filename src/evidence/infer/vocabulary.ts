import { foldName } from '../../finding/resemblance.ts';
import { FORMATS } from '../../schema/formats.ts';
import { isVersionKey } from '../../schema/union-tag.ts';

/** Fields whose values identify somebody or something, however few of them the traffic shows. */
const IDENTIFYING = /(^|[a-z\d])(Ids?|ID|Key|Ref|By)$|(^|[-_. ])(ids?|key|ref|by|to|from|cc)$/;
const PERSONAL =
  /name|user|mail|phone|addr|city|street|author|owner|assignee|customer|client|account|tenant|company|recipient|host|token|secret|password|diagnos/;
const TAG_NAME =
  /^(type|kind|tag|op|action|event|method|command|role|status|via|mode)$|(type|kind)$/;

export const MAX_ENUM_VALUES = 16;

/** Whether `value` could be a word of the protocol, under `key`, and not somebody's data. */
export function mayBeEnumValue(key: string, value: unknown): boolean {
  if (isVersionKey(key)) {
    return typeof value === 'string' ? /^[\w.-]{1,16}$/.test(value) : Number.isFinite(value);
  }
  return (
    typeof value === 'string' &&
    /^[A-Za-z]+(?:[-_./:][A-Za-z]+){0,5}\d?$/.test(value) &&
    value.length <= 40
  );
}

export function mayHoldEnum(key: string): boolean {
  if (isVersionKey(key) || TAG_NAME.test(foldName(key))) return true;
  return !IDENTIFYING.test(key) && !PERSONAL.test(key.toLowerCase());
}

/** How strongly the name alone suggests that a field tells kinds of object apart. */
export function tagLikelihood(key: string): number {
  return isVersionKey(key) ? 2 : TAG_NAME.test(foldName(key)) ? 1 : 0;
}

/** Whether a key is data (an id, an address, a date, a path) and so no field's name. */
export function isDataKey(key: string): boolean {
  return key.length > 64 || /^\d|\d{3}|\d[a-z]+\d+[a-z]+\d|.@|[\s/\\:+]|\.[a-z]+$/i.test(key);
}

const asserted = (format: string) => (text: string) => !!FORMATS.get(format)?.test(text);
const isUri = asserted('uri');

/** The formats that are inferred. No string has two of them. */
export const INFERRED_FORMATS: readonly { name: string; test: (text: string) => boolean }[] = [
  { name: 'uuid', test: asserted('uuid') },
  { name: 'date-time', test: asserted('date-time') },
  { name: 'date', test: asserted('date') },
  { name: 'email', test: (text) => text.length < 255 && asserted('email')(text) },
  { name: 'ipv4', test: asserted('ipv4') },
  { name: 'uri', test: (text) => /^https?:\/\/.{1,2000}$/.test(text) && isUri(text) },
];
