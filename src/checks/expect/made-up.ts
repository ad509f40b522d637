import { InputError } from '../../support/input-error.ts';
import { isObject, type Json } from '../../support/json.ts';
import { valueAt } from '../../support/pointer.ts';
import { demandsOf, isChosen } from '../../contracts/pact/schema-walk.ts';
import { exampleOf } from '../../schema/prove/example.ts';
import type { MergedSchema } from '../../schema/diagnosis/merged-schema.ts';
import { checkerOf } from '../../schema/checker.ts';
import { mended, type Mending, withPlaces } from '../../schema/prove/mend.ts';
import { memoized } from '../../schema/nodes.ts';
import type { MessageSchema, SchemaNode, SchemaObject } from '../../schema/types.ts';
import { withoutTolerated } from '../../schema/zod-rule/zod-rule.ts';

/** What a schema asks without the branches that only stand for what a coercion or a fallback lets through. */
export function meantDemands(expected: MessageSchema): MergedSchema {
  const widened = expected.losses?.filter(({ direction }) => direction === 'accepts-more') ?? [];
  const copy = widened.length === 0 ? expected.schema : structuredClone(expected.schema);
  for (const { path } of widened) {
    const place = valueAt(copy, path);
    if (isObject(place) && Array.isArray(place.anyOf)) place.anyOf.splice(1);
  }
  const schema = withoutTolerated(copy);
  return demandsOf(schema === expected.schema ? expected : { schema });
}

/** The parts without the unions whose branch is among them. A search then skips the other branches. */
function withoutChosenUnions(demands: MergedSchema): SchemaNode[] {
  return demands.parts.map((part) => {
    const { allOf, anyOf, oneOf, isReferenced: _, ...own } = part;
    if (!(allOf ?? anyOf ?? oneOf)) return part;
    return {
      ...own,
      ...(anyOf && !isChosen(demands, anyOf) && { anyOf }),
      ...(oneOf && !isChosen(demands, oneOf) && { oneOf }),
    };
  });
}

/** A small value that meets `demands` and any further `bounds`, if one is found. */
export function valueFor(demands: MergedSchema, bounds?: SchemaObject): Json | undefined {
  const value = demands.hasChoices
    ? exampleOf(withoutChosenUnions(demands), { bounds })
    : undefined;
  // A value of one branch of a oneOf may meet another too.
  return value !== undefined && demands.accepts(value)
    ? value
    : exampleOf(demands.parts, { bounds });
}

export const madeUp = memoized((demands: MergedSchema): Json | undefined => valueFor(demands));

const FILLERS: Json[] = [1, 'example', '2027-01-01T00:00:00Z', []];

/** An example for someone who gave none. `request` is what it answers, where that is known. */
export function madeUpExample(expected: MessageSchema, request?: Mending['request']): Json {
  const { parts } = meantDemands(expected);
  for (const full of [true, false]) {
    const made = exampleOf(parts, { full });
    if (made === undefined) continue;
    if (!expected.rules) return made;
    const checker = checkerOf(expected);
    // A loose schema does not declare the fields that its rules read.
    const filled = FILLERS.map((value) =>
      withPlaces(checker.root, made, checker.rules?.places.self ?? [], value),
    );
    for (const start of [made, ...filled]) {
      const example = mended(checker, start, { request });
      if (example !== undefined) return example;
    }
  }
  const what = expected.rules ? 'the schema and its rules' : 'the schema';
  throw new InputError(`No example could be made from ${what}. Give one.`);
}
