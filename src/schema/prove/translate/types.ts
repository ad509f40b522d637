import type { SchemaNode } from '../../types.ts';
import type { Term, Terms } from '../logic/terms.ts';

/** Turns schema nodes into terms. */
export interface Translator {
  terms: Terms;
  termOf(node: SchemaNode): Term;
  /** For a subschema whose failure helps a value, as under `not`. It errs the other way. */
  opposite: Translator;
}
