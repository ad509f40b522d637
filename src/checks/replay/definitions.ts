import { type Checker, type CheckOptions, createChecker } from '../../schema/checker.ts';
import { isUnconstrained } from '../../schema/nodes.ts';
import type { MessageSchema } from '../../schema/types.ts';
import { Cache } from '../../support/cache.ts';
import { canonicalJson } from '../../support/canonical.ts';
import { messageOf } from '../../support/input-error.ts';
import { obtain } from '../../support/lists.ts';
import type { RouteCheck } from './route-checks.ts';
import { stringifyAsRead } from '../../support/numerals.ts';
import { withDigits } from '../../schema/digits.ts';

/** How many characters of tool definitions are kept ready for use. */
export const KEPT_DEFINITIONS = 2 ** 20;

/** Turns the definitions that calls carry into checks. Equal ones share a checker. */
export class Definitions {
  /** A text says why the definition cannot be read. */
  readonly #checkers = new Cache<string, Checker | string>(
    KEPT_DEFINITIONS,
    (_, key) => key.length,
  );

  /** There is no check where the definition cannot be read, or asks for nothing. */
  read(definition: unknown, options: CheckOptions): { check?: RouteCheck; fault?: string } {
    const checker = obtain(this.#checkers, stringifyAsRead(definition, canonicalJson), () => {
      try {
        return createChecker({ schema: withDigits(definition as MessageSchema['schema']) });
      } catch (error) {
        return messageOf(error);
      }
    });
    if (typeof checker === 'string') return { fault: checker };
    if (isUnconstrained(checker.root)) return {};
    return {
      check: { owner: 'definition', checkers: [checker], options, contracts: new Map(), lossy: [] },
    };
  }
}
