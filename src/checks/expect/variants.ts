import type { Message, Parsed } from '../../contracts/types.ts';
import { InputError } from '../../support/input-error.ts';
import type { Json } from '../../support/json.ts';
import { demandsOf } from '../../contracts/pact/schema-walk.ts';
import { checkerOf } from '../../schema/checker.ts';
import { mended } from '../../schema/prove/mend.ts';
import type { AnsweredExample } from './fitted-replies.ts';
import { parseNoting, stringifyAsRead } from '../../support/numerals.ts';
import { type PlaceChange, changesOf } from './changes.ts';

/** A message that the code under test is given: an example, or an example with one place changed. */
export interface Variant {
  kind: 'example' | 'version' | PlaceChange['kind'];
  /** A JSON Pointer to the place that was changed. */
  path: string;
  /** Such as "example 1 with /note absent". */
  name: string;
  /** As it would be on the wire. Each reading gives a copy, which code may change. */
  readonly body: Json;
}

/** Each variant is a whole message, and a report keeps them all. */
const MAX_VARIANTS_MIB = 256;

function variantOf(kind: Variant['kind'], path: string, name: string, text: string): Variant {
  return {
    kind,
    path,
    name,
    get body() {
      return parseNoting(text) as Json;
    },
  };
}

export const exampleVariant = (body: Json, index: number): Variant =>
  variantOf('example', '', `example ${index + 1}`, stringifyAsRead(body));

/** `version` is given when the change leads to another than the example's. */
function changed(example: string, change: PlaceChange, text: string, version?: string): Variant {
  const { kind, path, what } = change;
  const base = version === undefined ? example : `${example} as version ${version}`;
  if (path !== '') return variantOf(kind, path, `${base} with ${path} ${what}`, text);
  if (version !== undefined) return variantOf('version', path, base, text);
  return variantOf(kind, path, `${base} ${kind === 'enum' ? 'as ' : ''}${what}`, text);
}

/**
 * The distinct variants of the examples that the schema accepts, always in the same order, each with
 * the verdict of the contract itself. `untried` is told of each branch for which no value was found.
 * Where a change breaks a rule, other places give way, as a total does when a line is left out.
 */
export async function* variantsOf<Received>(
  message: Message<Received>,
  examples: readonly Json[],
  isSkipped: (variant: Variant) => boolean,
  untried: string[],
  answers: readonly (AnsweredExample | undefined)[] = [],
): AsyncGenerator<{ variant: Variant; parsed: Parsed<Received> }> {
  const expected = message.accepted();
  const texts = new Set(examples.map((example) => stringifyAsRead(example)));
  const shownVersions = new Set(examples.map((example) => message.versionOf(example)));
  let room = MAX_VARIANTS_MIB * 2 ** 20;
  for (const [index, given] of examples.entries()) {
    const answer = answers[index];
    const example = answer ? answer.body : given;
    const request = answer && { body: answer.request };
    const [name, ownVersion] = [`example ${index + 1}`, message.versionOf(example)];
    for (const ways of changesOf([expected, example])) {
      for (const change of ways) {
        let text = change.write?.();
        if (text === undefined) {
          untried.push(`${name} with ${change.path || 'its body'} ${change.what}`);
          break;
        }
        if (expected.rules) {
          const mending = { request, kept: [change.path] };
          const fitting = mended(checkerOf(expected), parseNoting(text) as Json, mending);
          if (fitting !== undefined) text = stringifyAsRead(fitting);
        }
        if (texts.has(text)) break;
        const body: unknown = parseNoting(text);
        const claimed = message.versionOf(body);
        const version = claimed === ownVersion ? undefined : claimed;
        // A real example of a version is better than one that is made up.
        if (version !== undefined && shownVersions.has(version)) break;
        const variant = changed(name, change, text, version);
        if (isSkipped(variant)) break;
        const parsed = await message.receive(body, { reader: 'the receiver', request });
        if (!parsed.ok && !demandsOf(expected).accepts(variant.body)) continue;
        if ((room -= text.length) < 0) throw tooMany(message.type);
        texts.add(text);
        yield { variant, parsed };
        break;
      }
    }
  }
}

const tooMany = (type: string): InputError =>
  new InputError(
    `The variants of ${type} pass the limit of ${MAX_VARIANTS_MIB} MiB together. Give smaller examples, or skip some places.`,
  );
