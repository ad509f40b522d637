import { isJsonType, isObject, type Json, type JsonObject } from '../../support/json.ts';
import { objectAt } from '../../support/shape.ts';
import { parseNoting } from '../../support/numerals.ts';

/** A message, request or reply as stock tools see it, whatever the version of the pact. */
export interface StockPart {
  /** Undefined when there is none, or when it is not JSON. */
  body: Json | undefined;
  /** The content type of a body that is not JSON. */
  foreignType?: string;
  metadata: JsonObject;
  matchingRules: JsonObject;
  generators: JsonObject;
}

const isContentTypeKey = (key: string): boolean => /^content-?type$/i.test(key);

/** The content type among headers or metadata. */
export function contentTypeIn(entries: object): string | undefined {
  const [value] = [Object.entries(entries).find(([key]) => isContentTypeKey(key))?.[1]].flat();
  return typeof value === 'string' ? value : undefined;
}

type Body = Pick<StockPart, 'body' | 'foreignType'>;

function parsedBody(text: string): Body {
  try {
    return { body: parseNoting(text) as Json };
  } catch {
    return { body: undefined, foreignType: 'text' };
  }
}

function decodeBody(content: Json | undefined, type: string | undefined, encoded?: Json): Body {
  if (content === undefined || content === null || content === '') return { body: content };
  if (type !== undefined && !isJsonType(type)) return { body: undefined, foreignType: type };
  if (typeof content !== 'string') return { body: content };
  if (encoded === true || (typeof encoded === 'string' && /^base64$/i.test(encoded))) {
    return parsedBody(Buffer.from(content, 'base64').toString());
  }
  // Writers disagree on whether a string is JSON text or a JSON string: only the stock reader knows.
  return typeof encoded === 'string' || /^\s*[[{]/.test(content)
    ? parsedBody(content)
    : { body: undefined, foreignType: 'text' };
}

const ENVELOPE_KEYS = new Set(['content', 'contentType', 'contentTypeHint', 'encoded']);

const isEnvelope = (value: Json | undefined): value is JsonObject =>
  isObject(value) && ('content' in value || Object.keys(value).every((k) => ENVELOPE_KEYS.has(k)));

export function readStockPart(holder: JsonObject, pointer: string, isV4: boolean): StockPart {
  const metadata = objectAt(holder.metadata ?? holder.metaData, `${pointer}/metadata`);
  const type = contentTypeIn({ ...objectAt(holder.headers, `${pointer}/headers`), ...metadata });
  const written = ['contents', 'content', 'body'].map((key) => holder[key]);
  const contents = written.find((value) => value !== undefined);
  return {
    ...(isV4 && isEnvelope(contents)
      ? decodeBody(contents.content, contentTypeIn(contents) ?? type, contents.encoded)
      : decodeBody(contents, type)),
    metadata: Object.fromEntries(Object.entries(metadata).filter(([k]) => !isContentTypeKey(k))),
    matchingRules: objectAt(holder.matchingRules, `${pointer}/matchingRules`),
    generators: objectAt(holder.generators, `${pointer}/generators`),
  };
}
