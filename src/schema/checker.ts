import { atRoot, type Finding } from '../model/finding.ts';
import { MAX_NESTING } from '../support/json.ts';
import { diagnose, diagnoseOutline, type DiagnosisOptions } from './diagnosis/diagnose.ts';
import type { Outline, OutlineDiagnosis } from './diagnosis/outline.ts';
import { lookalikeScreen, type LookalikeScreen } from './lookalike-screen.ts';
import { memoized } from './nodes.ts';
import { PatternTimeout } from './regex/matcher.ts';
import { resolveSchema } from './resolve.ts';
import { type CompiledRule, compileRules, type RuleOptions, type RuleSet } from './rules/rules.ts';
import type { MessageSchema, SchemaNode } from './types.ts';
import { validatorOf } from './validate.ts';
import { isWithin } from '../support/pointer.ts';
import { hasNumerals } from '../support/numerals.ts';
import { acceptsAsWritten, readsDigits } from './as-written.ts';
import { isUnsafeInteger, UNSAFE_INTEGER } from './diagnosis/wrong-type.ts';
import { halfCharacterFindings, needsWholeCharacters } from './whole-characters.ts';

export type CheckOptions = DiagnosisOptions & Pick<RuleOptions, 'request'>;

/** Checks messages against one schema. Make it once and keep it. */
export interface Checker {
  root: SchemaNode;
  /** Absent where there are none. */
  rules?: RuleSet | undefined;
  /** All that is wrong with a message: what the schema rejects, look-alike fields and broken rules. */
  check(message: unknown, options?: CheckOptions): Finding[];
  /** Throws where `check` would find that it has no answer. */
  checkOutline(outline: Outline, options: CheckOptions): OutlineDiagnosis | undefined;
  /** Only the look-alike fields, for a message that a contract's own validator has accepted. */
  lookalikes(message: unknown, options?: CheckOptions): Finding[];
}

/** Why a check had no answer. Any other error is thrown on. */
function unchecked(error: unknown): Finding {
  if (error instanceof PatternTimeout) {
    return atRoot(
      'pattern-timeout',
      'could not be checked in time.',
      `In the schema, ${error.message}`,
    );
  }
  // Readers refuse deep nesting as they parse, but a value made in memory has had no reader.
  if (!(error instanceof RangeError)) throw error;
  const message = 'nests too deeply to be checked, or contains itself.';
  return atRoot('too-deep', message, `Keep it within ${MAX_NESTING} levels.`);
}

const NO_LOOKALIKES: LookalikeScreen = () => false;

const SHAPE_FAULT =
  /^(missing-field|wrong-type|\w+-as-string|(fenced|invalid)-json|value-for-list)$/;

/** `found`, and the broken rules. One that cannot be evaluated for a fault in `found` says nothing new. */
export function withBrokenRules(
  found: Finding[],
  rules: RuleSet | undefined,
  body: unknown,
  options?: CheckOptions,
): Finding[] {
  if (!rules) return found;
  const faults = found
    .filter(({ code }) => SHAPE_FAULT.test(code))
    .map(({ path, group }) => group ?? path);
  const isExplained = ({ places }: CompiledRule): boolean =>
    places.self.some((place) => faults.some((fault) => isWithin(place, fault)));
  return found.concat(rules.judge(body, { ...options, isExplained }).findings);
}

/** Throws an InputError when the schema or a rule is malformed. */
export function createChecker({
  schema,
  allow = [],
  rules: given,
  reading,
}: MessageSchema): Checker {
  const root = resolveSchema(schema, { reading });
  const validator = validatorOf(root);
  const rules = given?.length ? compileRules(given, root) : undefined;
  const readsCharacters = needsWholeCharacters(root);
  let screen: LookalikeScreen | undefined;

  function findings(body: unknown, options?: CheckOptions, isTrusted = false): Finding[] {
    try {
      const isAccepted =
        isTrusted || (hasNumerals() ? acceptsAsWritten(root, body) : validator.check(body));
      if (isUnsafeInteger(body) && isAccepted && (rules || readsDigits(root, body as number))) {
        // Only a list or an object can note the digits of a number.
        return [atRoot(UNSAFE_INTEGER.code, UNSAFE_INTEGER.message, UNSAFE_INTEGER.fix)];
      }
      const halves = isTrusted || !readsCharacters ? [] : halfCharacterFindings(body);
      if (isAccepted && !(screen ??= lookalikeScreen(root) ?? NO_LOOKALIKES)(body)) return halves;
      return diagnose(root, body, options, allow, isAccepted).concat(halves);
    } catch (error) {
      return [unchecked(error)];
    }
  }

  return {
    root,
    rules,
    check: (message, options) =>
      withBrokenRules(findings(message, options), rules, message, options),
    checkOutline: (outline, options) =>
      rules ? undefined : diagnoseOutline(root, outline, options, allow),
    lookalikes: (message, options) => findings(message, options, true),
  };
}

/** `createChecker` for a schema that is never changed. Those who hold it share one checker. */
export const checkerOf = memoized(createChecker);
