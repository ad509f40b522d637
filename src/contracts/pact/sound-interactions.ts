import { within } from '../../support/input-error.ts';
import { resolveSchema } from '../../schema/resolve.ts';
import { directionsOf } from './directions.ts';
import type { Pact } from './model.ts';

/** A pact's interactions. A malformed schema is refused here, while its file is still known. */
export function soundInteractions({ interactions, file }: Pact): Pact['interactions'] {
  if (file === undefined) return interactions;
  for (const { route, expected } of interactions.flatMap(directionsOf)) {
    within(`${file}: ${route.type}`, () => resolveSchema(expected.schema));
  }
  return interactions;
}
