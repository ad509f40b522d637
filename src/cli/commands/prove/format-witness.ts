import type { Json } from '../../../support/json.ts';
import { printable } from '../../../support/text.ts';

const MAX_SHOWN = 1000;

/** A witness on one line. A long one is cut, since the JSON output has it whole. */
export function formatWitness(label: string, witness: Json): string {
  const text = JSON.stringify(witness);
  const shown = text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}… (whole with --json)` : text;
  return `  ${label} ${printable(shown)}`;
}
