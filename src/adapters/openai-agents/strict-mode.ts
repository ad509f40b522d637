import type { Message } from '../../contracts/types.ts';
import { isObject } from '../../support/json.ts';
import { mapValues } from '../../support/lists.ts';
import { childPointer } from '../../support/pointer.ts';
import { checkerOf } from '../../schema/checker.ts';
import { memoized, reachableNodes } from '../../schema/nodes.ts';
import type { JsonSchema, MessageSchema } from '../../schema/types.ts';
import { vendorForm } from '../../protocols/vendors/vendor-form.ts';
import { asList, asObject } from '../../protocols/fields.ts';
import { reopened, unlessMalformed } from '../tool-schemas.ts';

// In strict mode a model writes every field, and null for an optional one that it leaves out.

/** The strict form requires these, though their author may not have. */
function mayBeAbsent(field: unknown): boolean {
  const keywords = asObject(field);
  const types = [keywords, ...asList(keywords.anyOf)].flatMap((each) => asObject(each).type);
  return types.includes('null') || 'default' in keywords;
}

/** The SDK keeps only the strict form of a tool's schema. This is the nearest to what its author wrote. */
export const beforeStrictMode = (
  schema: JsonSchema,
  isOptional: (field: unknown) => boolean,
): JsonSchema =>
  reopened(schema, (keywords) => {
    const { properties, required } = keywords;
    if (!isObject(properties)) return keywords;
    return {
      ...keywords,
      properties: mapValues(properties, (field) =>
        isOptional(field) ? { anyOf: asList(asObject(field).anyOf).slice(0, 1) } : field,
      ),
      required: asList(required).filter((key) => !mayBeAbsent(properties[String(key)])),
    };
  });

/** Whether each object is closed and requires all its fields, as in what the SDK makes of Zod. */
function isStrictForm(schema: JsonSchema): boolean {
  return [...reachableNodes(checkerOf({ schema }).root)].every(
    ({ source, properties, required = [] }) =>
      !properties ||
      (asObject(source).additionalProperties === false && required.length === properties.size),
  );
}

/**
 * What a tool's result must meet. A strict form may stand for a Zod schema, whose optional fields
 * the result leaves out.
 */
export const resultSchema = memoized((schema: object): JsonSchema => {
  const stated = { ...schema };
  return unlessMalformed(() => isStrictForm(stated))
    ? beforeStrictMode(stated, () => false)
    : stated;
});

const formOf = memoized((schema: MessageSchema) => vendorForm(schema, 'openai', 'arguments'));

/** Deletes, from what a model wrote, the nulls that stand for absent fields, and gives their paths. */
export function dropAbsentFields(body: unknown, expected: Message): string[] {
  const dropped: string[] = [];

  /** Takes only the absences from `restored`: the SDK uses none of a vendor form's other encodings. */
  function prune(written: unknown, restored: unknown, path: string): void {
    if (Array.isArray(written))
      written.forEach((item, index) => prune(item, asList(restored)[index], `${path}/${index}`));
    if (!isObject(written) || !isObject(restored)) return;
    for (const key in written) {
      const member = written[key];
      if (typeof member !== 'object') continue;
      if (member !== null) prune(member, restored[key], childPointer(path, key));
      else if (!Object.hasOwn(restored, key)) {
        delete written[key];
        dropped.push(childPointer(path, key));
      }
    }
  }

  const schema = expected.accepted(expected.versionOf(body) ?? expected.current);
  prune(body, formOf(schema).restore(body), '');
  return dropped;
}
