import { createRequire } from 'node:module';
import type * as Zod from 'zod/v4/core';
import { InputError, messageOf } from '../../support/input-error.ts';
import { toUnicodePattern } from '../pattern.ts';
import { Matcher, PatternTimeout } from '../regex/matcher.ts';
import {
  CHECK_CLASSES,
  CHECK_SETTINGS,
  type CheckDefinition,
  type Constant,
  type Definition,
  type RegexDefinition,
  EXPRESSIONS,
  FORMAT_CLASSES,
  INNER,
  INNER_LISTS,
  picked,
  SCHEMA_CLASSES,
  SETTINGS,
  ZOD_KEYWORD,
} from './definition.ts';

let loaded: typeof Zod | undefined;

/** Loading Zod takes longer than most commands do, so it waits for a value that needs it. */
const zod = (): typeof Zod =>
  (loaded ??= createRequire(import.meta.url)('zod/v4/core') as typeof Zod);

/** For code that has imported Zod anyway. In a user's bundle there is no other to load. */
export function shareZod(core: typeof Zod): void {
  loaded ??= core;
}

function construct<Made>(className: string | undefined, def: object): Made {
  const Class = Reflect.get(zod(), className as string) as new (def: object) => Made;
  return new Class(def);
}

function readConstant(constant: Constant | undefined): unknown {
  if (typeof constant !== 'object' || constant === null) return constant;
  const { json, bigint, date, number } = constant;
  if (bigint !== undefined) return BigInt(bigint);
  if (date !== undefined) return new Date(date);
  return number === undefined ? structuredClone(json) : Number(number);
}

const SURROGATE = /[\ud800-\udfff]/;

function isSpelledAsUnicode(source: string): boolean {
  try {
    const hasOtherMeaning = SURROGATE.test(source) || /\\[pPu]\{|\\ud/i.test(source);
    return !hasOtherMeaning && toUnicodePattern(source) === source;
  } catch {
    return false;
  }
}

/** All that Zod uses of a RegExp. A pact is someone else's text, so its patterns must not hang. */
function safeExpression({ source, flags }: RegexDefinition): object {
  const expression = new RegExp(source, flags.replace('g', ''));
  const isUnicode = flags.includes('u');
  const backtracking = new Matcher(expression, { backtracks: true });
  // An automaton reads code points, and knows no flags but these.
  const fitsAutomaton = /^[giu]*$/.test(flags) && (isUnicode || isSpelledAsUnicode(source));
  const linear = fitsAutomaton ? new Matcher(expression) : backtracking;
  function test(text: string): boolean {
    expression.lastIndex = 0;
    return (isUnicode || !SURROGATE.test(text) ? linear : backtracking).test(text);
  }
  return { source, test, toString: () => String(expression) };
}

function changeBy(name: string | undefined): (text: string) => string {
  if (name === 'slugify') return zod().util.slugify;
  if (name === 'trim' || name === 'toLowerCase' || name === 'toUpperCase')
    return (text) => text[name]();
  return (text) => text.normalize(name);
}

/** Zod 3 does not trim a URL, and its numbers need be neither safe nor finite. */
function zod3Check(format: unknown): Zod.$ZodCheck {
  const isUrl = format === 'url';
  const passes = (value: unknown): unknown =>
    isUrl
      ? URL.parse(value as string)
      : format === 'int'
        ? Number.isInteger(value)
        : !Number.isNaN(value);
  const issue = isUrl
    ? { code: 'invalid_format', format }
    : { code: 'invalid_type', expected: format };
  return zod()._check(({ value, issues }) => {
    if (!passes(value)) issues.push({ ...issue, input: value } as never);
  });
}

function buildCheck(definition: CheckDefinition): Zod.$ZodCheck {
  if (definition.zod3) return zod3Check(definition.format);
  const { check, format = '', pattern, value, change } = definition;
  const formatClass = check === 'string_format' && !pattern && FORMAT_CLASSES.get(format);
  return construct(formatClass || CHECK_CLASSES.get(check), {
    type: 'string',
    check,
    ...picked(definition, CHECK_SETTINGS),
    ...picked(definition, EXPRESSIONS, safeExpression),
    ...picked(definition, ['schema'], build),
    value: readConstant(value),
    ...(check === 'overwrite' && { tx: changeBy(change) }),
  });
}

function classOf({ type, discriminator, inclusive }: Definition): string | undefined {
  if (discriminator !== undefined) return '$ZodDiscriminatedUnion';
  return inclusive === false ? '$ZodXor' : SCHEMA_CLASSES.get(type);
}

function build(definition: Definition): Zod.$ZodType {
  const { type, checks = [], value, values, shape } = definition;
  if (type === 'stringbool') {
    const words = zod()._stringbool({}, picked(definition, ['truthy', 'falsy', 'case']));
    return zod().clone(words, { ...words._zod.def, checks: checks.map(buildCheck) } as never);
  }
  if (definition.zod3) {
    const all = [zod3Check('number'), ...checks.map(buildCheck)];
    return construct('$ZodTransform', { type: 'transform', transform: Number, checks: all });
  }
  const inner = picked(definition, INNER, build);
  return construct(classOf(definition), {
    type: type === 'exactoptional' ? 'optional' : type,
    checks: checks.map(buildCheck),
    ...picked(definition, SETTINGS),
    ...inner,
    ...picked(definition, INNER_LISTS, (list: Definition[]) => list.map(build)),
    shape: shape && picked(shape, Object.keys(shape), build),
    values: values?.map(readConstant),
    defaultValue: readConstant(value),
    catchValue: () => readConstant(value),
    getter: () => inner.innerType,
  });
}

/** Why Zod refuses a value. `threw` is what it does when the sides of an intersection disagree. */
export type ZodRefusal = readonly Zod.$ZodIssue[] | 'threw';

/** Has Zod itself judge by a definition, which holds no code. It gives nothing for a good value. */
export function parserOf(definition: Definition): (value: unknown) => ZodRefusal | undefined {
  let schema: Zod.$ZodType | undefined;
  return (value) => {
    try {
      schema ??= build(definition);
      return zod().safeParse(schema, value).error?.issues;
    } catch (error) {
      if (!schema) throw new InputError(`has a faulty ${ZOD_KEYWORD}: ${messageOf(error)}`);
      if (error instanceof PatternTimeout) throw error;
      return 'threw';
    }
  };
}
