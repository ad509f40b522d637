import type { Message } from '../contract/types.ts';
import type { Route } from '../finding/finding.ts';
import { InputError } from '../finding/input-error.ts';
import { isObject, type Json } from '../finding/json.ts';
import { childPointer } from '../finding/pointer.ts';
import { demandsOf, settle } from '../pact/schema-walk.ts';
import type { Demands } from '../schema/diagnosis/demands.ts';
import type { JsonSchema } from '../schema/types.ts';
import { createRedactor } from '../traffic/redact.ts';
import { overTheWire } from './examples.ts';
import { ExpectationError } from './expectation-error.ts';
import { madeUp } from './made-up.ts';

/** A caller's request as it goes on the wire. Throws an ExpectationError if the contract refuses it. */
export async function checkedRequest(
  route: Route,
  message: Message,
  request: unknown,
): Promise<Json> {
  const parsed = await message.send(request, { reader: route.to, values: true });
  if (parsed.ok) return overTheWire(parsed.value, `The request ${route.type}`);
  const summary = `${route.from} made a request that the contract refuses:`;
  throw new ExpectationError(route, summary, parsed.findings, { cause: parsed.cause });
}

/** A message with a placeholder that the schema accepts in the place of each credential. */
export function withPlaceholders(
  type: string,
  schema: JsonSchema,
  message: Json,
  keep: readonly string[] | undefined,
): Json {
  const { body, redacted } = createRedactor({ keep })(message);
  if (redacted.length === 0) return message;
  const places = new Set(redacted);

  function mend(given: Demands, real: Json | undefined, clean: Json, path: string): Json {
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

  const mended = mend(demandsOf(schema), message, body, '');
  if (demandsOf(schema).accepts(mended)) return mended;
  throw new InputError(
    `An example of ${type} holds a credential at ${redacted.join(', ')}, and no placeholder fits there. If it is no secret, list that place under \`keep\`.`,
  );
}
