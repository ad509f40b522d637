import { variantsOf } from '../../src/checks/expect/variants.ts';

/** Every variant of some examples of a contract's message. */
export async function allVariants(message, examples) {
  const found = [];
  for await (const { variant } of variantsOf(message, examples, () => false, []))
    found.push(variant);
  return found;
}
