import { Demands } from '../schema/diagnosis/demands.ts';
import { resolveSchema } from '../schema/resolve.ts';
import type { JsonSchema, SchemaNode } from '../schema/types.ts';
import { accepts } from '../schema/validate.ts';

const MAX_REMEMBERED = 64;
const remembered = new Map<string, Demands>();

/** What a schema asks of a whole message. Equal schemas share what has been worked out about them. */
export function demandsOf(schema: JsonSchema): Demands {
  const text = JSON.stringify(schema);
  let demands = remembered.get(text);
  if (!demands) {
    if (remembered.size >= MAX_REMEMBERED) remembered.clear();
    remembered.set(text, (demands = Demands.NONE.and(resolveSchema(schema))));
  }
  return demands;
}

/**
 * What is asked of a valid value once each open union has the first branch that accepts it.
 * `onOther` hears what would be asked in each of the other branches.
 */
export function settle(
  given: Demands,
  value: unknown,
  onOther?: (other: Demands) => void,
): Demands {
  let demands = given;
  // Each choice appends the parts of its branch, which may hold further unions.
  for (let index = 0; index < demands.parts.length; index++) {
    const { anyOf = [], oneOf = [] } = demands.parts[index] as SchemaNode;
    for (const branches of [anyOf, oneOf]) {
      if (branches.some((branch) => demands.parts.includes(branch))) continue;
      const taken = branches.find((branch) => accepts(branch, value));
      for (const branch of branches) if (branch !== taken) onOther?.(demands.and(branch));
      demands = demands.and(taken);
    }
  }
  return demands;
}
