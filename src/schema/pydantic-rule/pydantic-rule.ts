import { canonicalJson } from '../../support/canonical.ts';
import { malformed } from '../keywords.ts';
import type { JsonSchema, SchemaNode, ZodRule } from '../types.ts';
import { type Bound, BOUND_KEYS, isScalarRule, PYDANTIC_KEYWORD } from './definition.ts';
import type { ScalarRule } from './definition.ts';
import { faultOf, numeralFaultOf } from './faults.ts';
import { includes } from './includes.ts';
import { readDecimal } from './numbers.ts';
import { surelyMeets } from './plain-cases.ts';
import { readMoment } from './times.ts';

/** Whether this version can judge by it: it knows each setting, and can read each bound. */
export function isSoundRule(rule: unknown): rule is ScalarRule {
  if (!isScalarRule(rule)) return false;
  const { type, multiple_of: step = 1 } = rule;
  const isReadable = (bound?: Bound): boolean =>
    bound === undefined ||
    !!(/date|time/.test(type) ? readMoment({ type }, bound) : readDecimal(bound));
  const isStep = Number(step) > 0 && (type !== 'int' || /^\d+$/.test(String(step)));
  return isStep && !!readDecimal(step) && BOUND_KEYS.every((key) => isReadable(rule[key]));
}

/** Reads the keyword's value. `resolve` reads a schema as a document of its own. */
export function readPydanticRule(
  rule: unknown,
  pointer: string,
  resolve: (schema: JsonSchema) => SchemaNode,
): ZodRule {
  if (!isSoundRule(rule)) {
    const fault = 'is not a rule that this version of agent-pact knows. Upgrade agent-pact.';
    throw malformed(`${pointer}/${PYDANTIC_KEYWORD}`, fault);
  }
  const surely = surelyMeets(rule);
  return {
    ...(surely && { surely: resolve(surely) }),
    parser: {
      text: canonicalJson({ pydantic: rule }),
      refusalOf: (value) => faultOf(rule, value),
      ...(/int|decimal/.test(rule.type) && {
        refusalOfNumeral: (numeral: string) => numeralFaultOf(rule, numeral),
      }),
      includes(text) {
        const { pydantic: other } = JSON.parse(text) as { pydantic?: ScalarRule };
        return !!other && includes(rule, other);
      },
    },
  };
}
