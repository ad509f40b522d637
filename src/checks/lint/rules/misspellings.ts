import { childPointer } from '../../../support/pointer.ts';
import { nearest } from '../../../support/resemblance.ts';
import { FORMATS } from '../../../schema/formats.ts';
import type { SchemaObject } from '../../../schema/types.ts';
import type { RuleHit } from '../rule.ts';

const KEYWORDS =
  `additionalItems additionalProperties allOf anyOf const contains default definitions
  dependencies dependentRequired dependentSchemas deprecated description else enum example examples
  exclusiveMaximum exclusiveMinimum format items maxContains maximum maxItems maxLength maxProperties
  minContains minimum minItems minLength minProperties multipleOf oneOf pattern patternProperties
  prefixItems properties propertyNames readOnly required then title type unevaluatedItems
  unevaluatedProperties uniqueItems writeOnly $defs $ref $schema $comment $anchor`.split(/\s+/);
const KNOWN_KEYWORDS = new Set(KEYWORDS);

export function misspellings(schema: SchemaObject, pointer: string): RuleHit[] {
  return Object.keys(schema).flatMap((keyword): RuleHit[] => {
    const [word, known] =
      keyword === 'format' ? [String(schema.format), FORMATS] : [keyword, KNOWN_KEYWORDS];
    // YAML reads `{type:integer}`, without its space, as one key.
    const [, head = '', rest] = /^([^:]+):(\S+)$/.exec(keyword) ?? [];
    const spaced = KNOWN_KEYWORDS.has(head) ? `${head}: ${rest}` : undefined;
    const meant =
      known.has(word) || word.startsWith('x-')
        ? undefined
        : (spaced ?? nearest(word, known.keys()));
    const message = 'is not known, so it checks nothing.';
    return meant === undefined
      ? []
      : [[childPointer(pointer, keyword), message, `Write ${meant}.`]];
  });
}
