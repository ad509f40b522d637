import { andThen, isThenable, type Eventually } from '../../support/eventually.ts';
import type { Contract, Message } from '../../contracts/types.ts';
import type { Finding } from '../../model/finding.ts';
import { groupBy, obtain } from '../../support/lists.ts';
import { formatRoute } from '../../model/format.ts';
import { within } from '../../support/input-error.ts';
import {
  indexPublished,
  publishedKey,
  type PublishedSchema,
} from '../../contracts/pact/published.ts';
import { canonicalJson } from '../../support/canonical.ts';
import {
  type Checker,
  checkerOf as ownCheckerOf,
  type CheckOptions,
} from '../../schema/checker.ts';
import { hiddenByMask, type HiddenConstraint } from '../../schema/diagnosis/masks.ts';
import { memoized } from '../../schema/nodes.ts';
import { type CompiledRule, pathOfRule, type RuleSet } from '../../schema/rules/rules.ts';
import type { MessageSchema } from '../../schema/types.ts';
import { despiteMasks, type Marks, optionsFor } from '../../traffic/masking/masked-body.ts';
import type { Expectation, ReplayJob } from './job.ts';
import { indexValidators } from './validators.ts';
import { type Route, routeKey } from '../../model/route.ts';

/** One party's demand on the messages of a route. */
export interface RouteCheck extends Pick<Expectation, 'content' | 'isLive' | 'isSilent'> {
  /** A `definition` is that of a tool, which came with the call. */
  owner: Expectation['owner'] | 'definition';
  /** A message must meet one of them. */
  checkers: Checker[];
  options: CheckOptions;
  /** The contracts that each schema was exported from. Their own validators have the last word. */
  contracts: Map<Checker, Message[]>;
  /** Those of its schemas that lack a rule of a contract which is not at hand. */
  lossy: MessageSchema[];
  /** It is the sender's own published schema, by which `offSchema` is counted. */
  isPublished?: boolean;
}

export interface MessageToCheck extends Marks {
  /** May be parsed only when it is first read. */
  readonly body: unknown;
  readonly redacted: readonly string[];
  /** The call that it answers, where a rule reads that. */
  readonly request?: CheckOptions['request'];
}

export const rulesOf = (checks: readonly RouteCheck[]): RuleSet[] => [
  ...new Set(checks.flatMap(({ checkers }) => checkers.flatMap(({ rules }) => rules ?? []))),
];

/** One of its contracts may refuse a message that meets its schemas and their rules. */
export const holdsOwnCode = ({ contracts }: RouteCheck): boolean =>
  [...contracts.values()].flat().some(({ isExact }) => !isExact?.());

function optionsOf(message: MessageToCheck, options: CheckOptions): CheckOptions {
  const { request } = message;
  return optionsFor(message, request ? { request, ...options } : options);
}

/** The findings by the choice that comes closest. */
export function runCheck(check: RouteCheck, message: MessageToCheck): Finding[] {
  const options = optionsOf(message, check.options);
  let closest: Finding[] | undefined;
  for (const checker of check.checkers) {
    const findings = checker.check(message.body, options);
    if (findings.length === 0) return findings;
    if (!closest || findings.length < closest.length) closest = findings;
  }
  return closest ?? [];
}

/** What only a contract's own validator finds: refinements, and upgrades that fail. */
function runContract(
  contract: Message,
  options: CheckOptions,
  message: MessageToCheck,
): Eventually<Finding[]> {
  return andThen(contract.receive(message.body, optionsOf(message, options)), (parsed) =>
    parsed.ok ? [] : despiteMasks(parsed.findings, message),
  );
}

export const hiddenRule = (rule: CompiledRule): HiddenConstraint => ({
  path: pathOfRule(rule),
  constraint: `the rule \`${rule.rule}\``,
});

/** One of the two lies within the other. In `place`, `*` stands for any key. */
function overlaps(place: string, pointer: string): boolean {
  const keys = pointer.split('/');
  return place.split('/').every((key, at) => key === '*' || key === (keys[at] ?? key));
}

/** The constraints of a check, and the rules of its contracts, that a mask at `pointer` hides. */
export function hiddenIn({ checkers, contracts }: RouteCheck, pointer: string): HiddenConstraint[] {
  return checkers.flatMap((checker) => {
    const losses = contracts.get(checker)?.flatMap((each) => each.accepted().losses ?? []);
    const rules = (checker.rules?.all ?? []).filter(({ places }) =>
      places.self.some((place) => overlaps(place, pointer)),
    );
    return [...hiddenByMask(checker.root, pointer, losses), ...rules.map(hiddenRule)];
  });
}

export const all = <Value>(values: Eventually<Value>[]): Eventually<Value[]> =>
  values.some(isThenable) ? Promise.all(values.map(async (each) => each)) : (values as Value[]);

/** What the contracts of a check find in a message. Of several schemas, it must have met theirs. */
export function runValidators(check: RouteCheck, message: MessageToCheck): Eventually<Finding[]> {
  const { checkers, contracts, options } = check;
  if (contracts.size === 0) return [];
  const own = checkers.length === 1 ? contracts.get(checkers[0] as Checker) : undefined;
  if (own?.length === 1) return runContract(own[0] as Message, options, message);
  const met = checkers.filter(
    (each) =>
      checkers.length === 1 || runCheck({ ...check, checkers: [each] }, message).length === 0,
  );
  const verdicts = met.map((checker) => {
    const found = (contracts.get(checker) ?? []).map((each) => runContract(each, options, message));
    return andThen(all(found), (lists) => lists.flat());
  });
  return andThen(
    all(verdicts),
    (lists) => lists.find(({ length }) => length === 0) ?? lists[0] ?? [],
  );
}

/** Gives the checks of a route, the receiver's first. Equal schemas share one checker. */
export function indexChecks(
  job: ReplayJob,
  contracts: readonly Contract[],
): (route: Route) => RouteCheck[] {
  const expectations = groupBy(job.expectations, routeKey);
  const published = indexPublished(job.published);
  const unreported = indexPublished(job.liveSchemas ?? []);
  const schemas = [...job.published, ...(job.liveSchemas ?? [])];
  const versions = new Map(
    [job.published, job.liveSchemas ?? []].flatMap((list) =>
      [...groupBy(list, publishedKey).values()].flatMap((alike) =>
        alike.map((each) => [each, alike] as const),
      ),
    ),
  );
  const validators = indexValidators(job, contracts);
  const byText = new Map<string, Checker>();
  const checkerOf = memoized((expected: MessageSchema): Checker => {
    const text = canonicalJson([expected.schema, expected.allow, expected.rules]);
    return obtain(byText, text, () => ownCheckerOf(expected));
  });
  function checkOf(owner: RouteCheck['owner'], route: Route, choices: MessageSchema[]): RouteCheck {
    const check: RouteCheck = {
      owner,
      checkers: within(formatRoute(route), () => [...new Set(choices.map(checkerOf))]),
      options: {
        reader: owner === 'receiver' ? route.to : `the schema of ${route.from}`,
        isOwnSchema: owner !== 'receiver',
        values: job.values,
      },
      contracts: new Map(),
      lossy: [],
    };
    for (const choice of choices) {
      const own = owner === 'receiver' ? validators.of(route, choice) : [];
      if (own.length > 0) check.contracts.set(checkerOf(choice), own);
      else if (choice.losses?.length) check.lossy.push(choice);
    }
    return check;
  }

  // A published schema holds for every counterpart, and there may be a new one on each line.
  const publishedChecks = new Map<PublishedSchema, RouteCheck[]>();
  function checksOfPublished(found: PublishedSchema | undefined, route: Route): RouteCheck[] {
    if (!found) return [];
    return obtain(publishedChecks, found, () => {
      const live = versions.get(found) ?? [];
      // Any live version of a sender may have sent a message; every receiver must accept it.
      return found.direction === 'sends'
        ? [{ ...checkOf('sender', route, live), isPublished: true }]
        : live.map((accepted) => checkOf('receiver', route, [accepted]));
    });
  }

  /** The traffic came from the live senders, so it is their schema that it is counted against. */
  function sendersChecks(route: Route): RouteCheck[] {
    const reported = checksOfPublished(published.sends(route), route);
    const [live] = checksOfPublished(unreported.sends(route), route);
    if (!live) return reported;
    return [
      ...reported.map((check) => ({ ...check, isPublished: false })),
      { ...live, isSilent: true },
    ];
  }

  const types = new Set([...job.expectations, ...schemas].map(({ type }) => type));
  return (route) => {
    const everywhere = validators.everywhere(route.type);
    if (!types.has(route.type) && everywhere.length === 0) return [];
    const checks = [
      ...(expectations.get(routeKey(route)) ?? []).map(
        ({ owner, choices, content, isLive, isSilent }): RouteCheck => {
          return { ...checkOf(owner, route, choices), content, isLive, isSilent };
        },
      ),
      ...checksOfPublished(published.accepts(route), route),
    ];
    for (const contract of everywhere) {
      // A contract may have gained a rule since its pact was written.
      const hasRules = ({ rules }: Checker): boolean =>
        (contract.accepted().rules ?? []).every(({ rule }) =>
          rules?.all.some((each) => each.rule === rule),
        );
      const isRun = checks.some(
        (check) =>
          !check.isSilent &&
          [...check.contracts].some(
            ([checker, own]) => own.includes(contract) && hasRules(checker),
          ),
      );
      if (!isRun) checks.push(checkOf('receiver', route, [contract.accepted()]));
    }
    return [...checks, ...sendersChecks(route)].toSorted(
      (a, b) => Number(a.owner === 'sender') - Number(b.owner === 'sender'),
    );
  };
}
