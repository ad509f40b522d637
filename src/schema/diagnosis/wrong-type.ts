import { jsonOrText } from '../../support/json.ts';
import { obtain } from '../../support/lists.ts';
import { conjuncts, memoized, possibleTypes, typeOf } from '../nodes.ts';
import type { JsonType, SchemaNode } from '../types.ts';
import { accepts } from '../validate.ts';
import { isWidened } from '../zod-rule/zod-rule.ts';
import type { MergedSchema } from './merged-schema.ts';
import { describeTypes, type Fault, fault } from './fault.ts';
import { failedJsonFault, IS_PROSE, unparsedMessageFault } from './json-text.ts';
import type { MessagePlace } from './message-place.ts';

export const UNSAFE_INTEGER = fault(
  'unsafe-integer',
  'is an integer beyond 2^53, so it loses digits when JavaScript parses it.',
  'Send it as a string, from its source.',
);

export function isUnsafeInteger(value: unknown): boolean {
  return Number.isInteger(value) && !Number.isSafeInteger(value);
}

/** The type of the value that a text holds as JSON. Undefined if it is not JSON. */
function typeOfJsonText(text: string): JsonType | undefined {
  const value = jsonOrText(text);
  return value === text ? undefined : typeOf(value);
}

const PROSE = new RegExp(IS_PROSE);

/** What models write for "no value". */
const PLACEHOLDER =
  /^(?:null|none|nil|undefined|n\/?a|unknown|not (?:applicable|available|provided|specified)|-)?$/i;

/**
 * Where their type is wrong and no list belongs, all values of one of these kinds get the same words.
 * A text that holds a boolean, a placeholder or anything like JSON is of no kind.
 */
export const ALIKE = {
  texts: [
    /^-?\d+(?:\.\d+)?$/,
    new RegExp(
      String.raw`^(?!(?:[-+\d.e]*|true|false|${PLACEHOLDER.source.slice(1, -1)})\s*$)[^\s[{<][^[{<]*$`,
      'i',
    ),
  ],
  numbers: [Number.isSafeInteger, (value: number) => !Number.isInteger(value)],
};

/** The ways in which a value of the right type ends up inside a string. */
function quotedFault(
  text: string,
  expected: readonly JsonType[],
  isMessage: boolean,
): Fault | undefined {
  const unquote = 'Send it without quotes.';
  if (expected.includes('integer') && /^[-+]?\d+(\.\d+)?(e[-+]?\d+)?$/i.test(text.trim())) {
    return fault('number-as-string', 'is a string that holds a number.', unquote);
  }
  if (expected.includes('boolean') && /^(true|false)$/i.test(text.trim())) {
    const fix = 'Send true or false without quotes.';
    return fault('boolean-as-string', 'is a string that holds a boolean.', fix);
  }
  const held = typeOfJsonText(text);
  if ((held === 'object' || held === 'array') && expected.includes(held)) {
    const what = describeTypes([held]);
    const fix = `Send it as ${what}: remove the extra serialisation step in the sender.`;
    return fault('json-as-string', `is JSON text that holds ${what}.`, fix);
  }
  const isComposite = expected.includes('object') || expected.includes('array');
  if (held || !isComposite) return undefined;
  return isMessage && PROSE.test(text) ? unparsedMessageFault(text) : failedJsonFault(text);
}

function fitsAsOnlyItem(node: SchemaNode, value: unknown): boolean {
  return conjuncts(node).some(({ items, types, anyOf, oneOf }) =>
    items
      ? accepts(items, value)
      : ((anyOf ?? oneOf)?.some((branch) => fitsAsOnlyItem(branch, value)) ??
        types?.includes('array')),
  );
}

/** False for a type that is only tolerated, as a boolean is where Pydantic reads a number. */
function isMeant(node: SchemaNode, type: JsonType): boolean {
  const branches = isWidened(node.source) ? node.anyOf?.slice(0, 1) : node.anyOf;
  return (
    possibleTypes(node).includes(type) && (branches?.some((each) => isMeant(each, type)) ?? true)
  );
}

/** The words for one place. Replay may need them for every entry of every message. */
const wordsFor = memoized((demands: MergedSchema) => {
  const meant = demands.types.filter((type) => demands.parts.every((part) => isMeant(part, type)));
  const named = describeTypes(meant.length > 0 ? meant : demands.types);
  const send = `Send ${demands.values ? demands.expectation : named}.`;
  return { named, send, byType: new Map<JsonType, Fault>() };
});

/** Explains a value whose type is none of those demanded. */
export function wrongType(demands: MergedSchema, place: MessagePlace, isMasked: boolean): Fault {
  const { value, isOptional, parent } = place;
  const expected = demands.types;
  const actual = typeOf(value);
  const { named, send, byType } = wordsFor(demands);
  const quoted =
    typeof value === 'string' &&
    quotedFault(value, expected, !parent && !isMasked && expected.includes('object'));
  if (quoted) return quoted;
  if (actual === undefined) return fault('wrong-type', 'is not a JSON value.', send);
  if (actual === 'null' && isOptional) {
    const message = 'is null, but this optional field may only be absent.';
    return fault('null-for-optional', message, 'Leave it out instead of sending null.');
  }
  if (isUnsafeInteger(value) && expected.includes('string')) return UNSAFE_INTEGER;
  if (actual === 'number' && expected.includes('integer')) {
    return fault('not-an-integer', 'has a fraction.', send);
  }
  const mayBeItem = actual !== 'null' && expected.includes('array');
  if (mayBeItem && demands.parts.some((node) => fitsAsOnlyItem(node, value))) {
    return fault('value-for-list', 'is one value where a list belongs.', 'Wrap it in a list: […].');
  }
  return obtain(byType, actual, () => {
    const what = describeTypes([actual === 'integer' ? 'number' : actual]);
    return fault('wrong-type', `is ${what}, not ${named}.`, send);
  });
}

export const holdsPlaceholder = ({ isOptional, value }: MessagePlace): boolean =>
  isOptional && typeof value === 'string' && value.length < 32 && PLACEHOLDER.test(value.trim());

export function betterLeftOut(found: Fault): Fault {
  if (found.code === 'extra-field') return found;
  const otherwise = found.fix.replace(/^./, (first) => first.toLowerCase());
  return {
    ...found,
    fix: `Leave it out when there is no value: it is optional. Otherwise ${otherwise}`,
  };
}
