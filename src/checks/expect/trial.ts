import { ProgramFailure } from '../../contracts/receiver-program/program-failure.ts';
import type { Message } from '../../contracts/types.ts';
import type { Finding } from '../../model/finding.ts';
import { formatFindings } from '../../model/format.ts';
import { InputError, messageOf } from '../../support/input-error.ts';
import type { Json } from '../../support/json.ts';
import { matchesPointer } from '../../support/pointer.ts';
import { listAt } from '../../support/shape.ts';
import { ExpectationError } from './expectation-error.ts';
import type { AnsweredExample } from './fitted-replies.ts';
import { ReadWatcher } from './reads.ts';
import { exampleVariant, type Variant, variantsOf } from './variants.ts';
import type { Route } from '../../model/route.ts';
import { count, shorten } from '../../support/text.ts';

const MAX_SHOWN_FAILURES = 10;
const SHOWN_CHARACTERS = 400;

/** What the code under test made of one example or variant. */
export interface TrialOutcome<Received = unknown, Result = unknown> {
  variant: Variant;
  /** The variant's body, parsed and upgraded. */
  message: Received;
  result: Result;
}

export interface TrialOptions<Received = unknown, Result = unknown> {
  /** False runs the examples alone. */
  variants?: boolean;
  /** Whether the code also runs on the sender's kept samples. By default it does if variants run. */
  keptSamples?: boolean;
  /** Variants to leave out: JSON Pointers, in which `*` is any one key, or a test. */
  skip?: readonly string[] | ((variant: Variant) => boolean);
  /** False lets the code read fields that the contract does not declare. */
  checkReads?: boolean;
  /** Asserts on each outcome. If it throws, the expectation fails. */
  onOutcome?: (outcome: TrialOutcome<Received, Result>) => unknown;
}

export interface TrialReport<Received = unknown, Result = unknown> {
  outcomes: TrialOutcome<Received, Result>[];
  /** The variants that could not be made, or that the contract's own validator refuses. */
  untried: string[];
}

export interface Trial<Received, Result> {
  route: Route;
  message: Message<Received>;
  examples: readonly Json[];
  /** Whether the example was made from the schema, because the test gave none. */
  isMadeUp: boolean;
  /** Whether the code is handed the parsed message itself, so that its reads can be watched. */
  isHandedOver?: boolean;
  options: TrialOptions<Received, Result>;
  /** Of replies with rules about their request: what each example was, once the code has had it. */
  answers?: readonly (AnsweredExample | undefined)[] | undefined;
}

/** A variant that the contract accepts, with what it parses to. */
export interface TrialCase<Received> {
  variant: Variant;
  message: Received;
}

interface VariantFailure {
  variant: Variant;
  error: unknown;
}

function skipTest(skip: TrialOptions['skip']): (variant: Variant) => boolean {
  if (typeof skip === 'function') return skip;
  const patterns = listAt(skip, '`skip`, unless it is a function,') as string[];
  const stray = patterns.find((pattern) => !/^(\/|$)/.test(pattern));
  if (stray !== undefined) throw new InputError(`\`skip\` takes JSON Pointers. Write /${stray}.`);
  // What lies below a place is skipped with it.
  return ({ path }) =>
    patterns.some((pattern) =>
      matchesPointer(pattern, path.split('/', pattern.split('/').length).join('/')),
    );
}

/** What was thrown, in one line that ends with a full stop. */
export const sentenceOf = (error: unknown): string =>
  messageOf(error)
    .replace(/\s+/g, ' ')
    .replace(/\.? ?$/, '.');

export const excerptOf = (body: Json): string => shorten(JSON.stringify(body), SHOWN_CHARACTERS);

function findingOf({ variant, error }: VariantFailure): Finding {
  const trace = error instanceof ProgramFailure ? error.trace : [];
  return {
    code: 'handler-failed',
    severity: 'error',
    path: variant.path,
    message: [`fails on ${variant.name}: ${sentenceOf(error)}`, ...trace].join('\n'),
    fix:
      variant.kind === 'example'
        ? 'Make the code handle this example.'
        : 'The contract allows that: handle it, narrow the contract, or skip the variant.',
    actual: excerptOf(variant.body),
  };
}

function throwFailures(route: Route, failures: readonly VariantFailure[]): void {
  const [first] = failures;
  if (!first) return;
  if (first.error instanceof ExpectationError && first.variant.kind === 'example')
    throw first.error;
  const summary = `${route.to} fails on ${count(failures.length, 'message')} that its contract accepts:`;
  const findings = failures.slice(0, MAX_SHOWN_FAILURES).map(findingOf);
  throw new ExpectationError(route, summary, findings, { cause: first.error });
}

/** Throws if the contract refuses the variant. */
export async function caseOf<Received>(
  { route, message, isMadeUp }: Omit<Trial<Received, never>, 'options'>,
  variant: Variant,
): Promise<TrialCase<Received>> {
  const parsed = await message.receive(variant.body, { reader: route.to, values: true });
  if (parsed.ok) return { variant, message: parsed.value };
  const summary = isMadeUp
    ? 'The contract refuses the example that was made from its schema. Give real `examples`.'
    : `The contract refuses ${variant.name}:`;
  throw new ExpectationError(route, summary, parsed.findings, { cause: parsed.cause });
}

export async function exampleCases<Received>(
  trial: Omit<Trial<Received, never>, 'options'>,
): Promise<TrialCase<Received>[]> {
  const cases: TrialCase<Received>[] = [];
  for (const variant of trial.examples.map(exampleVariant))
    cases.push(await caseOf(trial, variant));
  return cases;
}

/** Runs `code` on each example and, if those pass, on each variant. Throws if any fails. */
export async function runTrial<Received, Result>(
  trial: Trial<Received, Result>,
  code: (tried: TrialCase<Received>) => Result | PromiseLike<Result>,
): Promise<TrialReport<Received, Result>> {
  const { route, message, examples, options } = trial;
  const report: TrialReport<Received, Result> = { outcomes: [], untried: [] };
  const failures: VariantFailure[] = [];
  const watcher = new ReadWatcher(message, !!trial.isHandedOver && options.checkReads !== false);
  async function attempt(tried: TrialCase<Received>, example = -1): Promise<void> {
    async function judge(result: Result): Promise<TrialOutcome<Received, Result>> {
      const answer = trial.answers?.[example];
      const given = answer ? await caseOf(trial, exampleVariant(answer.body, example)) : tried;
      const outcome = { ...given, result };
      await options.onOutcome?.(outcome);
      return outcome;
    }
    try {
      report.outcomes.push(await watcher.run(tried.message, () => code(tried), judge));
    } catch (error) {
      failures.push({ variant: tried.variant, error });
    }
  }
  for (const [index, tried] of (await exampleCases(trial)).entries()) await attempt(tried, index);
  throwFailures(route, failures);
  const variants =
    options.variants === false
      ? []
      : variantsOf(message, examples, skipTest(options.skip), report.untried, trial.answers);
  for await (const { variant, parsed } of variants) {
    if (parsed.ok) await attempt({ variant, message: parsed.value });
    else if (!parsed.findings.some(({ code }) => code === 'upgrade-failed')) {
      report.untried.push(variant.name);
    } else
      failures.push({ variant, error: new Error(formatFindings(parsed.findings, ''), parsed) });
  }
  throwFailures(route, failures);
  const { findings } = watcher;
  if (findings.length === 0) return report;
  const summary = `${route.to} reads ${count(findings.length, 'field')} that its contract does not declare:`;
  throw new ExpectationError(route, summary, findings);
}
