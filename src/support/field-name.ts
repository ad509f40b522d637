const IDENTIFIER = /^[\p{Ll}\p{Lu}\d_$@#.:[\]/~-]*$/u;
const CAPITALISED = /^\p{Lu}\p{Ll}/u;

/**
 * Whether an undeclared key is spelt as a program names a field, and not as a person or a thing is
 * called. `Alice` is a field only among `declared` fields that are capitalised too.
 */
export function isFieldName(key: string, declared: Iterable<string>): boolean {
  if (!IDENTIFIER.test(key)) return false;
  return !CAPITALISED.test(key) || [...declared].some((field) => CAPITALISED.test(field));
}
