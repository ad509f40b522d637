import type { Message } from '../contract/types.ts';
import type { Json } from '../finding/json.ts';
import { demandsOf } from '../pact/schema-walk.ts';
import type { MessageSchema } from '../schema/types.ts';
import { type Change, changesOf } from './changes.ts';

/** A message that the code under test is given: an example, or an example with one place changed. */
export interface Variant {
  kind: 'example' | 'version' | Change['kind'];
  /** A JSON Pointer to the place that was changed. */
  path: string;
  /** Such as "example 1 with /note absent". */
  name: string;
  /** As it would be on the wire. */
  body: Json;
}

export const exampleVariant = (body: Json, index: number): Variant => ({
  kind: 'example',
  path: '',
  name: `example ${index + 1}`,
  body,
});

function variantOf(
  message: Message,
  example: Variant,
  { kind, path, what }: Change,
  body: Json,
): Variant {
  const version = message.versionOf(body);
  const isOtherVersion = version !== message.versionOf(example.body);
  const base = isOtherVersion ? `${example.name} as version ${version}` : example.name;
  if (path !== '') return { kind, path, name: `${base} with ${path} ${what}`, body };
  return isOtherVersion
    ? { kind: 'version', path, name: base, body }
    : { kind, path, name: `${base} ${kind === 'enum' ? 'as ' : ''}${what}`, body };
}

/** The variants of some examples, each with its body as JSON text. */
interface Plan {
  expected: MessageSchema;
  examplesText: string;
  variants: [Omit<Variant, 'body'>, string][];
  untried: string[];
}

function planOf(message: Message, examples: readonly Json[], examplesText: string): Plan {
  const plan: Plan = { expected: message.accepted(), examplesText, variants: [], untried: [] };
  const demands = demandsOf(message.accepted().schema);
  const bodies = new Set(examples.map((example) => JSON.stringify(example)));
  const shownVersions = new Set(examples.map((example) => message.versionOf(example)));
  for (const example of examples.map(exampleVariant)) {
    const made = new Set<string>();
    for (const change of changesOf(message.accepted(), example.body)) {
      const key = `${change.group} ${change.what}`;
      if (made.has(key)) continue;
      if (!change.build) {
        made.add(key);
        plan.untried.push(`${example.name} with ${change.path || 'its body'} ${change.what}`);
        continue;
      }
      const variant = variantOf(message, example, change, change.build());
      const version = message.versionOf(variant.body);
      // A real example of a version is better than one that is made up.
      if (version !== message.versionOf(example.body) && shownVersions.has(version)) continue;
      const text = JSON.stringify(variant.body);
      if (!bodies.has(text) && !demands.accepts(variant.body)) continue;
      made.add(key);
      if (bodies.has(text)) continue;
      bodies.add(text);
      plan.variants.push([{ kind: variant.kind, path: variant.path, name: variant.name }, text]);
    }
  }
  return plan;
}

/** Tests that follow one another often differ only in their type, state or handler. */
let latest: Plan | undefined;

/**
 * The distinct variants of the examples that the schema accepts, always in the same order.
 * `untried` is told of each branch for which no value could be made.
 */
export function* variantsOf(
  message: Message,
  examples: readonly Json[],
  untried: string[],
): Generator<Variant> {
  const examplesText = JSON.stringify(examples);
  if (latest?.expected !== message.accepted() || latest.examplesText !== examplesText) {
    latest = planOf(message, examples, examplesText);
  }
  untried.push(...latest.untried);
  for (const [variant, text] of latest.variants)
    yield { ...variant, body: JSON.parse(text) as Json };
}
