import type { ASTNode } from '@marcbachmann/cel-js';
import type { Finding } from '../../model/finding.ts';
import type { Rule } from '../../model/rule.ts';
import { InputError, messageOf, within } from '../../support/input-error.ts';
import { valueAt } from '../../support/pointer.ts';
import { show } from '../diagnosis/fault.ts';
import type { SchemaNode } from '../types.ts';
import { compile } from './evaluate.ts';
import { cel } from './functions.ts';
import { type Unknowns, withHidden } from './hide.ts';
import { inspect, type RequestSchema } from './inspect.ts';
import { Hidden, HIDDEN, kindOf, NoValue, renewBudget } from './values.ts';
import { TooCostly } from '../budget.ts';
import { shorten } from '../../support/text.ts';
import type { Places } from './static-types.ts';
import { withBigInts } from '../../support/numerals.ts';

const MAX_RULE_LENGTH = 4000;
const MAX_RULES = 100;

export interface RuleOptions extends Unknowns {
  /** The call that the message answers. Without it, a rule that needs it is undecided. */
  request?: (Unknowns & { body: unknown }) | undefined;
  /** Who reads the message, for the wording. */
  reader?: string;
  /** Whether findings carry the value at their path, as `actual`. */
  values?: boolean;
  /** Whether it is known already why a rule cannot be evaluated. It then gets no finding. */
  isExplained?: (rule: CompiledRule) => boolean;
}

export interface CompiledRule extends Rule {
  places: Places;
  readsRequest: boolean;
  /** True where it holds, false where it is broken, and otherwise why it has no answer. */
  evaluate(self: unknown, request: unknown): boolean | NoValue;
}

export interface RuleVerdict {
  /** One `broken-rule` for each rule that is false, or cannot be evaluated. */
  findings: Finding[];
  /** The rules whose answer lies behind a mask, or in a request that was not given. */
  undecided: CompiledRule[];
}

/** The rules of one schema, ready to run. */
export interface RuleSet {
  all: readonly CompiledRule[];
  /** What any of them reads. A copy of a body with only these places gets the same verdicts. */
  places: Places;
  readsRequest: boolean;
  /** Whether all surely hold, for bodies without masks. Quick: it makes no findings. */
  holds(self: unknown, request?: unknown): boolean;
  judge(self: unknown, options?: RuleOptions): RuleVerdict;
}

const FOREIGN_OPERATOR = /[!=]==|=>|(?<![!<=>])=(?!=)|\b(and|or|not)\b/;
const OPERATORS = ' CEL has ==, !=, &&, || and !, and loops such as self.lines.all(l, l.qty > 0).';

export function parseRule(rule: string): ASTNode {
  if (rule.length > MAX_RULE_LENGTH) {
    throw new InputError(`it is longer than the limit of ${MAX_RULE_LENGTH} characters.`);
  }
  const parser = cel();
  try {
    return parser.parse(rule).ast;
  } catch (error) {
    const { summary = messageOf(error), range } = error as { summary?: string; range?: ASTNode };
    const at = range ? ` at character ${range.start + 1}` : '';
    const hint = FOREIGN_OPERATOR.test(rule) ? OPERATORS : '';
    throw new InputError(`it is not CEL${at}: ${summary}.${hint}`);
  }
}

const shapeOf = (part: unknown): unknown => {
  if (Array.isArray(part)) return part.map(shapeOf);
  const { op, args } = Object(part) as Partial<ASTNode>;
  return op ? [op, shapeOf(args)] : `${typeof part} ${String(part)}`;
};

/** The same for rules that differ only in spaces, quotes, brackets or their words for a failure. */
export const ruleKey = ({ rule }: Rule): string => JSON.stringify(shapeOf(parseRule(rule)));

/** Throws an InputError when the rule is not CEL, or does not fit the schemas. */
export function compileRule(
  given: Rule,
  self: SchemaNode,
  request: RequestSchema = 'unknown',
): CompiledRule {
  return within(`the rule \`${shorten(given.rule, 200)}\``, () => {
    const tree = parseRule(given.rule);
    const { places, mayBeBool } = inspect(tree, self, request);
    if (!mayBeBool) throw new InputError('it must be true or false, as a comparison is.');
    renewBudget();
    const run = compile(tree, ['self', 'request']);
    function evaluate(message: unknown, call: unknown): boolean | NoValue {
      renewBudget();
      try {
        const value = run([message, call]);
        if (typeof value === 'boolean' || value instanceof NoValue) return value;
        return new NoValue(`it gives ${kindOf(value)}, not true or false`);
      } catch (error) {
        if (error instanceof TooCostly) return new NoValue(error.message);
        if (error instanceof RangeError) return new NoValue('a value is too deep or too large');
        throw error;
      }
    }
    return { ...given, places, readsRequest: places.request.length > 0, evaluate };
  });
}

/** Where a rule's findings stand: the first place that it reads, up to the first list. */
export const pathOfRule = ({ places }: CompiledRule): string =>
  places.self[0]?.replace(/\/\*(\/.*)?$/, '') ?? '';

const asSentence = (text: string): string => (/[.!?]$/.test(text) ? text : `${text}.`);

function brokenRule(broken: CompiledRule, why: false | NoValue, reader: string): Finding {
  const { rule, places, message, fix } = broken;
  const read = [
    ...places.self.map((place) => place || 'the message'),
    ...places.request.map((place) => (place ? `the request's ${place}` : 'the request')),
  ];
  const named = `the rule \`${rule}\`${read.length > 0 ? `, which reads ${read.join(', ')}` : ''}`;
  const what = why ? `fails ${named}. It cannot be evaluated: ${why.reason}.` : `breaks ${named}.`;
  const usual =
    why && /is missing$|\bnull\b/.test(why.reason)
      ? `Send what the rule reads, or have ${reader} allow for its absence with has().`
      : `Send a message that meets it, or have ${reader} change the rule.`;
  return {
    code: 'broken-rule',
    severity: 'error',
    path: pathOfRule(broken),
    message: message ? `${what} ${asSentence(message)}` : what,
    fix: fix ? asSentence(fix) : usual,
    rule,
  };
}

const asKnown = (body: unknown, unknowns: Unknowns): unknown =>
  unknowns.masked?.length || unknowns.unchecked?.length
    ? withHidden(withBigInts(body), unknowns)
    : withBigInts(body);

/** Throws an InputError when a rule is not CEL, or does not fit the schemas. */
export function compileRules(
  rules: readonly Rule[],
  self: SchemaNode,
  request?: RequestSchema,
): RuleSet {
  if (rules.length > MAX_RULES) throw new InputError(`has more than ${MAX_RULES} rules.`);
  const all = rules.map((rule) => compileRule(rule, self, request));
  const placesIn = (root: keyof Places): string[] => [
    ...new Set(all.flatMap(({ places }) => places[root])),
  ];
  return {
    all,
    places: { self: placesIn('self'), request: placesIn('request') },
    readsRequest: all.some(({ readsRequest }) => readsRequest),
    holds(message, call = HIDDEN) {
      for (const rule of all) if (rule.evaluate(message, call) !== true) return false;
      return true;
    },
    judge(message, options = {}) {
      const known = asKnown(message, options);
      const call = options.request ? asKnown(options.request.body, options.request) : HIDDEN;
      const verdict: RuleVerdict = { findings: [], undecided: [] };
      for (const rule of all) {
        const result = rule.evaluate(known, call);
        if (result instanceof Hidden) verdict.undecided.push(rule);
        else if (result === false || (result !== true && !options.isExplained?.(rule))) {
          const finding = brokenRule(rule, result, options.reader ?? 'the receiver');
          const value = options.values ? valueAt(message, finding.path) : undefined;
          verdict.findings.push(
            value === undefined ? finding : { ...finding, actual: show(value) },
          );
        }
      }
      return verdict;
    },
  };
}
