import { loadTypeBox } from '../support/on-demand.cjs';
import { memoized } from './nodes.ts';
import { onceForEachValue } from './once-for-each-value.ts';
import { type Test, toTypeBox, type Validator, validatorBy } from './to-typebox.ts';
import type { SchemaNode } from './types.ts';

/** Compiling costs about as much as this many interpreted checks. */
const CHECKS_BEFORE_COMPILING = 8;

/** It does no work before its first value, so a message pays only for the subschemas that it reaches. */
export const validatorOf = memoized((node: SchemaNode): Validator => {
  let schema: ReturnType<typeof toTypeBox> | undefined;
  let checks = 0;
  const wrapped = (test: Test): Test => (node.isReferenced ? onceForEachValue(test) : test);
  function interpret(value: unknown): boolean {
    const { Build, Check } = loadTypeBox();
    schema ??= toTypeBox(node, validatorOf);
    if (++checks < CHECKS_BEFORE_COMPILING) return Check(schema, value);
    const compiled = Build(schema).Evaluate();
    validator.check = wrapped((next) => compiled.Check(next));
    return compiled.Check(value);
  }
  const validator = validatorBy(wrapped(interpret));
  return validator;
});

/** The only source of a rejection. */
export function accepts(node: SchemaNode, value: unknown): boolean {
  return validatorOf(node).check(value);
}
