import { Check, Compile } from 'typebox/schema';
import { memoized } from './nodes.ts';
import { toTypeBox } from './to-typebox.ts';
import type { SchemaNode } from './types.ts';

/** Compiling costs about as much as this many interpreted checks. */
const CHECKS_BEFORE_COMPILING = 8;

/** The validator of one node: the only source of a rejection. Keep it to call it many times. */
export const validatorOf = memoized((node: SchemaNode): ((value: unknown) => boolean) => {
  const { context, schema } = toTypeBox(node, accepts);
  let checks = 0;
  let compiled: { Check(value: unknown): boolean } | undefined;
  return (value) => {
    if (compiled) return compiled.Check(value);
    if (++checks >= CHECKS_BEFORE_COMPILING) compiled = Compile(context, schema);
    return Check(context, schema, value);
  };
});

export function accepts(node: SchemaNode, value: unknown): boolean {
  return validatorOf(node)(value);
}
