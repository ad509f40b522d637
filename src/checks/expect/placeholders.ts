import { InputError } from '../../support/input-error.ts';
import { isObject, type Json } from '../../support/json.ts';
import { childPointer } from '../../support/pointer.ts';
import { demandsOf, settle } from '../../contracts/pact/schema-walk.ts';
import type { MergedSchema } from '../../schema/diagnosis/merged-schema.ts';
import type { MessageSchema } from '../../schema/types.ts';
import { createCredentialRemover } from '../../traffic/masking/redact.ts';
import { madeUp } from './made-up.ts';
import { byContent } from '../../schema/by-content.ts';
import type { Part } from '../../contracts/pact/model.ts';

const removerOf = byContent((keep: readonly string[]) => createCredentialRemover(keep));

/** A message with a placeholder that the schema accepts in the place of each credential. */
export function withPlaceholders(
  type: string,
  expected: MessageSchema,
  message: Json,
  keep: readonly string[] | undefined,
): Json {
  const { body, redacted } = removerOf(keep ?? [])(message);
  if (redacted.length === 0) return message;
  const places = new Set(redacted);

  function mend(given: MergedSchema, real: Json | undefined, clean: Json, path: string): Json {
    if (places.has(path)) return given.accepts(clean) ? clean : (madeUp(given) ?? clean);
    const demands = settle(given, real);
    if (Array.isArray(clean) && Array.isArray(real)) {
      return clean.map((item, i) => mend(demands.ofItem(i), real[i], item, childPointer(path, i)));
    }
    if (!isObject(clean) || !isObject(real)) return clean;
    const fields = Object.entries(clean).map(([key, value]) => [
      key,
      mend(demands.ofKey(key), real[key], value, childPointer(path, key)),
    ]);
    return Object.fromEntries(fields) as Json;
  }

  const mended = mend(demandsOf(expected), message, body, '');
  if (demandsOf(expected).accepts(mended)) return mended;
  throw new InputError(
    `An example of ${type} holds a credential at ${redacted.join(', ')}, and no placeholder fits there. If it is no secret, list that place under \`keep\`.`,
  );
}

/** A message of a pact. A pact is committed and published, so its examples lose their credentials. */
export function partWith(
  type: string,
  expected: MessageSchema,
  examples: readonly Json[],
  keep: readonly string[] | undefined,
): Part {
  const clean = examples.map((example) => withPlaceholders(type, expected, example, keep));
  return { expected, examples: clean, metadata: {} };
}
