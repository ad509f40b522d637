import { memoized } from '../../schema/nodes.ts';
import type { Operation, Parameter } from '../reference/types.ts';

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
