import { foldName } from '../../support/resemblance.ts';
import { hasFormat } from '../../schema/formats.ts';
import { isVersionKey } from '../../schema/union-tag.ts';
import { isCredentialName } from '../../traffic/masking/credentials.ts';
import { holdsSecret } from '../../traffic/masking/sensitive-text.ts';

/** Fields whose values identify somebody or something, however few of them the traffic shows. */
const IDENTIFYING = /(^|[a-z\d])(Ids?|ID|Key|Ref|By)$|(^|[-_. ])(ids?|key|ref|by|to|from|cc)$/;
const PERSONAL =
  /name|user|mail|phone|addr|city|street|author|owner|assignee|customer|client|account|tenant|company|recipient|host|token|secret|password|diagnos/;
/** Only at the end of a name, since `reviewerDecision` and `pinned` hold words of the protocol. */
const PERSON =
  /(approver|reviewer|reporter|requester|manager|creator|employee|patient|member|person|contact|login|buyer|seller|payer|payee)s?$|^(pin|actor)$/;
const TAG_NAME =
  /^(type|kind|tag|op|action|event|method|command|role|status|via|mode)$|(type|kind)$/;

export const MAX_ENUM_VALUES = 16;

/** Whether `value` could be a word of the protocol, under `key`, and not somebody's data. */
export function mayBeEnumValue(key: string, value: unknown): boolean {
  if (isVersionKey(key)) {
    return typeof value === 'string'
      ? /^[\w.-]{1,16}$/.test(value)
      : typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  }
  return (
    typeof value === 'string' &&
    /^[A-Za-z]+(?:[-_./:][A-Za-z]+){0,5}\d?$/.test(value) &&
    value.length <= 40 &&
    !holdsSecret(value)
  );
}

export function mayHoldEnum(key: string): boolean {
  if (isCredentialName(key)) return false;
  if (isVersionKey(key) || TAG_NAME.test(foldName(key))) return true;
  const lowerCase = key.toLowerCase();
  return !IDENTIFYING.test(key) && !PERSONAL.test(lowerCase) && !PERSON.test(lowerCase);
}

/** Whether a field is named like the id of something, or like a list of ids. */
export const isIdName = (key: string): boolean =>
  /[a-z\d](Ids?|IDs?|Key|Ref|Number)$|(^|[-_. ])(ids?|key|ref|number|sku|uuid)$/.test(key);

/** Whether a type is named like a call that changes nothing, or like its reply. */
export const onlyReads = (type: string): boolean =>
  /^(GET|HEAD) |(^|[._/-])(get|list|find|search|read|fetch|lookup|query|check|describe|retrieve|show|view)($|[._/A-Z-])/.test(
    type,
  );

/** How strongly the name alone suggests that a field tells kinds of object apart. */
export function tagLikelihood(key: string): number {
  return isVersionKey(key) ? 2 : TAG_NAME.test(foldName(key)) ? 1 : 0;
}

/** Whether a key is data (an id, an address, a date, a path) and so no field's name. */
export function isDataKey(key: string): boolean {
  return (
    key.length > 64 ||
    /^\d|\d{3}|\d[a-z]+\d+[a-z]+\d|.@|[\s/\\:+]|\.[a-z]+$/i.test(key) ||
    holdsSecret(key)
  );
}

const [isEmail, isUri] = [hasFormat('email'), hasFormat('uri')];

/** The formats that are inferred. No string has two of them. */
export const INFERRED_FORMATS: readonly { name: string; test: (text: string) => boolean }[] = [
  { name: 'uuid', test: hasFormat('uuid') },
  { name: 'date-time', test: hasFormat('date-time') },
  { name: 'date', test: hasFormat('date') },
  { name: 'email', test: (text) => text.length < 255 && isEmail(text) },
  { name: 'ipv4', test: hasFormat('ipv4') },
  { name: 'uri', test: (text) => /^https?:\/\/.{1,2000}$/.test(text) && isUri(text) },
];
