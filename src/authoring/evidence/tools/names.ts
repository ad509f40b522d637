import { canonicalHash } from '../../../support/canonical.ts';
import { memoized } from '../../../schema/nodes.ts';
import { vendorToolName } from '../../../protocols/vendors/tool-definition.ts';
import type { Operation, Parameter } from '../reference/types.ts';

/** A name that every vendor takes. One that has to be cut ends in a hash, to stay apart from others. */
export function toolName({ name }: Operation): string {
  const fitting = vendorToolName(name);
  if (fitting.length === name.length) return fitting;
  return `${fitting.slice(0, -7)}_${canonicalHash(name).slice(0, 6)}`;
}

/** A tool's parameters by argument. One whose name is taken has its location before it: `query_id`. */
export const argumentNames = memoized(({ parameters, body }: Operation) => {
  const names = new Map<string, Parameter>();
  const pathFirst = parameters.toSorted(
    (a, b) => Number(b.in === 'path') - Number(a.in === 'path'),
  );
  for (const parameter of pathFirst) {
    let { name } = parameter;
    while (names.has(name) || (body && name === 'body')) name = `${parameter.in}_${name}`;
    names.set(name, parameter);
  }
  return names;
});
