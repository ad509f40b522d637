import type { $ZodPipe, $ZodType } from 'zod/v4/core';
import { escapePattern } from '../../schema/pattern.ts';
import { NORMAL_FORMS, WIDENED_KEYWORD, ZOD_KEYWORD } from '../../schema/zod-rule/definition.ts';
import {
  acceptsLess,
  hasOwnLoss,
  holdsLoss,
  type SchemaSide,
  type Sketch,
  widened,
  withoutLosses,
} from './losses.ts';
import { withoutFlags } from './regex-flags.ts';
import { ANY_STRING } from './strings.ts';
import { keepsValue } from './zod-changes.ts';
import {
  beforeUserChecks,
  checksOf,
  definitionOf,
  defOf,
  isEarlyZod4,
  type stringboolOf,
} from './zod-definition.ts';
import { checksAnotherString } from './zod-scalars.ts';
import { changeBy, exactChecks, settledBy, surelyAccepted, unchangedBy } from './zod-surely.ts';

/** Zod judges by `schema`, which has a definition. */
function withRule(sketch: Sketch, schema: $ZodType, surely = surelyAccepted(schema)): Sketch {
  return { ...sketch, [ZOD_KEYWORD]: { schema: definitionOf(schema), surely } };
}

function carriedInput(sketch: Sketch, schema: $ZodType): Sketch {
  const isMarked = defOf(schema).type === 'intersection' ? holdsLoss(sketch) : hasOwnLoss(sketch);
  if (!isMarked) return sketch;
  if (definitionOf(schema)) return withRule(withoutLosses(sketch), schema);
  // What runs before the user's code is still carried, so that a waiver gives up no more than that.
  const known = hasOwnLoss(sketch, 'refinement') ? beforeUserChecks(schema) : schema;
  const isNew = known !== schema && !(ZOD_KEYWORD in sketch) && definitionOf(known);
  return isNew ? withRule(sketch, known) : sketch;
}

function withAll(sketch: Sketch, others: Sketch[]): Sketch {
  if (others.length === 0) return sketch;
  return { ...sketch, allOf: [...((sketch.allOf as Sketch[] | undefined) ?? []), ...others] };
}

function carriedString(sketch: Sketch, schema: $ZodType): Sketch {
  const checks = checksOf(schema);
  if (!hasOwnLoss(sketch) && !checks.some(changeBy)) return sketch;
  // What an early Zod 4 makes of a URL differs by version.
  const isUnknown = isEarlyZod4(schema) && checks.some((check) => changeBy(check) === 'url');
  const settled = isUnknown ? [] : settledBy(checks);
  if (!definitionOf(schema) || checksAnotherString(checks, 'output'))
    return withAll(sketch, settled);
  const exact = hasOwnLoss(sketch)
    ? withAll(withoutLosses(sketch), [...settled, ...exactChecks(schema, checks)])
    : withAll(sketch, settled);
  // No pattern tells a normal form, but a string in one passes the same schema again.
  const [change = '', ...others] = checks.flatMap((check) => changeBy(check) ?? []);
  const isNormalised = NORMAL_FORMS.includes(change) && others.length === 0;
  return isNormalised && checksAnotherString(checks, 'input') ? withRule(exact, schema) : exact;
}

/** What is sent has passed the checks of a string, a number or a date, and has been normalised. */
function carriedOutput(sketch: Sketch, schema: $ZodType): Sketch {
  const def = defOf(schema);
  const checks = checksOf(schema);
  if (def.type === 'string') return carriedString(sketch, schema);
  const isChecked = /^(number|date|template_literal)$/.test(def.type) && hasOwnLoss(sketch);
  if (!isChecked || checks.some(({ check }) => check === 'overwrite')) return sketch;
  // A date is sent as text, so it is read as a receiver would have to.
  const coerce = def.type === 'date' || undefined;
  const read = new schema._zod.constr({ ...schema._zod.def, coerce } as never);
  return definitionOf(read) ? withRule(withoutLosses(sketch), read) : sketch;
}

/** Replaces the losses of `sketch`, the export of `schema`, with a rule that is exact, where there is one. */
export function carried(sketch: Sketch, schema: $ZodType, side: SchemaSide): Sketch {
  return side === 'input' ? carriedInput(sketch, schema) : carriedOutput(sketch, schema);
}

/** What a pipe of two schemas takes, from their exports. */
export function exportPipe(pipe: $ZodType, stages: [Sketch, Sketch]): Sketch {
  const { in: first } = (pipe as $ZodPipe)._zod.def;
  const [taken, next] = stages;
  const both = { allOf: stages };
  const text = JSON.stringify(both);
  // What a later stage means may be of another type, as where it coerces.
  const convertsLater = JSON.stringify(next).includes(`"${WIDENED_KEYWORD}":"coercion"`);
  const isKept = keepsValue(first);
  if (isKept && !convertsLater) return both;
  const isNormalised = defOf(first).type === 'string' && !defOf(first).coerce;
  if (!definitionOf(pipe) || text.includes('"$ref"') || !(isKept || isNormalised))
    return acceptsLess(taken, 'pipe');
  const meant = convertsLater ? taken : widened(both, 'normalisation', ANY_STRING);
  return withRule(withoutLosses(meant), pipe, withAll(both, unchangedBy(checksOf(first))));
}

export function exportStringbool(words: NonNullable<ReturnType<typeof stringboolOf>>): Sketch {
  const all = [...new Set([...words.truthy, ...words.falsy])];
  const listed = { type: 'string', enum: all };
  if (words.case === 'sensitive') return listed;
  // Of all other characters, only the Kelvin sign becomes ASCII in lower case.
  const pattern = withoutFlags(`^(?:${all.map(escapePattern).join('|')})$`, 'i');
  if (!pattern) return widened(listed, 'normalisation', ANY_STRING);
  const inAnyCase = { type: 'string', pattern: pattern.replaceAll('[kK]', '[kK\\u212A]') };
  return withoutLosses(widened(listed, 'normalisation', inAnyCase));
}
