import type { Json, JsonObject } from '../../../support/json.ts';
import type { MergedSchema } from '../../../schema/diagnosis/merged-schema.ts';
import { escapePattern } from '../../../schema/pattern.ts';

const ANY_TEXT = '[\\s\\S]*';
const MAX_LISTED = 200;

/** Pact matches any value by its JSON text, so this takes them all. */
export const ANYTHING: JsonObject[] = [{ match: 'regex', regex: ANY_TEXT }];

/** The syntax that takes no less in Oniguruma, Java and Ruby than it does in JavaScript. */
const PORTABLE =
  /^(?:\\[dw]|\\[^\w\s]|\[\^(?:\\[^\w\s]|[^\\[\]&])+\]|\[(?!\^)(?:\\[dw]|\\[^\w\s]|[^\\[\]&])+\]|\(\?:|\((?!\?)|[^\\[\](])*$/;
const MAX_PATTERN_LENGTH = 2000;

/** Pact holds the whole text against the first match that it finds, and a schema any part of it. */
function stockRegex(pattern: string): string | undefined {
  const isPlain = pattern.length <= MAX_PATTERN_LENGTH && /^[ -~]*$/.test(pattern);
  if (!isPlain || !PORTABLE.test(pattern)) return undefined;
  const isWholeLine = /^\^.*[^\\]\$$/.test(pattern) && !/\||\[\^/.test(pattern);
  if (isWholeLine) return pattern;
  const isAnchored = pattern.startsWith('^') && !pattern.includes('|');
  return `${isAnchored ? '' : `${ANY_TEXT}?`}(?:${pattern})${ANY_TEXT}`;
}

function stringMatcher({ values, parts }: MergedSchema): JsonObject {
  const texts = values?.filter((value) => typeof value === 'string');
  if (texts && texts.length <= MAX_LISTED && texts.every((text) => !/\p{C}/u.test(text))) {
    return { match: 'regex', regex: `^(?:${texts.map(escapePattern).join('|')})$` };
  }
  const regex = parts.map(({ pattern }) => pattern && stockRegex(pattern)).find(Boolean);
  return regex ? { match: 'regex', regex } : { match: 'type' };
}

/** Matchers, one of which takes each valid value of a place whose example is not a container. */
export function scalarMatchers(demands: MergedSchema, example: Json): JsonObject[] {
  const { types, values } = demands;
  if (types.includes('object') || types.includes('array')) return ANYTHING;
  if (values?.length === 1 && typeof example !== 'number') return [{ match: 'equality' }];
  const matchers: JsonObject[] = [];
  if (types.includes('string')) {
    const matcher = stringMatcher(demands);
    if (matcher.match === 'type' && typeof example !== 'string') return ANYTHING;
    matchers.push(matcher);
  }
  // Pact's `integer` refuses 1.0, which is an integer to JSON Schema and is what Python may send.
  if (types.includes('integer') || types.includes('number')) matchers.push({ match: 'number' });
  if (types.includes('boolean')) matchers.push({ match: types.length > 1 ? 'boolean' : 'type' });
  if (types.includes('null')) matchers.push({ match: 'null' });
  return matchers;
}
