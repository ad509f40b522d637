import { andThen } from '../contract/eventually.ts';
import type { Contract, Eventually, Message } from '../contract/types.ts';
import type { Finding, Route } from '../finding/finding.ts';
import { groupBy, obtain } from '../finding/lists.ts';
import { formatRoute } from '../finding/format.ts';
import { InputError, within } from '../finding/input-error.ts';
import { indexPublished, publishedKey, type PublishedSchema } from '../pact/published.ts';
import { canonicalJson } from '../schema/canonical.ts';
import { type Checker, type CheckOptions, createChecker } from '../schema/checker.ts';
import type { Outline } from '../schema/diagnosis/outline.ts';
import { memoized } from '../schema/nodes.ts';
import type { Loss, MessageSchema } from '../schema/types.ts';
import { type Expectation, type ReplayJob, routeKey } from './job.ts';

/** One party's demand on the messages of a route. */
export interface Check extends Pick<Expectation, 'owner' | 'content' | 'isLive' | 'isSilent'> {
  /** A message must meet one of them. */
  checkers: Checker[];
  options: CheckOptions;
  /** Places of its schemas that cannot be checked without the contract itself. */
  losses: readonly Loss[];
  /** The contract, whose own validator has the last word. */
  contract?: Message;
}

export interface Checked {
  /** May be parsed only when it is first read. */
  readonly body: unknown;
  readonly outline?: Outline;
  readonly redacted: readonly string[];
}

const optionsFor = (options: CheckOptions, unchecked: readonly string[]): CheckOptions =>
  unchecked.length > 0 ? { ...options, unchecked } : options;

/** The findings by the choice that comes closest. */
export function runCheck(check: Check, message: Checked): Finding[] {
  const { outline, redacted } = message;
  const options = optionsFor(check.options, redacted);
  let closest: Finding[] | undefined;
  for (const checker of check.checkers) {
    const findings =
      (outline && checker.checkOutline(outline, options)) ?? checker.check(message.body, options);
    if (findings.length === 0) return findings;
    if (!closest || findings.length < closest.length) closest = findings;
  }
  return closest ?? [];
}

/** What only a contract's own validator finds: refinements, and upgrades that fail. */
export function runContract(
  contract: Message,
  options: CheckOptions,
  { body, redacted }: Checked,
): Eventually<Finding[]> {
  const isWithin = (inner: string, outer: string): boolean => `${inner}/`.startsWith(`${outer}/`);
  const isRedacted = ({ path }: Finding): boolean =>
    redacted.some((place) => isWithin(path, place) || isWithin(place, path));
  return andThen(contract.receive(body, optionsFor(options, redacted)), (parsed) =>
    parsed.ok ? [] : parsed.findings.filter((finding) => !isRedacted(finding)),
  );
}

/** A contract names no receiver, so one receiver's schema would raise false alarms for another's. */
function messagesByType(contracts: readonly Contract[]): Map<string, Message[]> {
  const byType = groupBy(
    contracts.flatMap(({ message, response }) => (response ? [message, response] : [message])),
    ({ type }) => type,
  );
  for (const [type, messages] of byType) {
    if (new Set(messages.map((each) => canonicalJson(each.accepted().schema))).size === 1) continue;
    throw new InputError(
      `Several contracts of the type ${type} have different schemas, and each would check every route. Give only one of them.`,
    );
  }
  return byType;
}

/** Gives the checks of a route, the receiver's first. Equal schemas share one checker. */
export function indexChecks(
  job: ReplayJob,
  contracts: readonly Contract[],
): (route: Route) => Check[] {
  const expectations = groupBy(job.expectations, routeKey);
  const published = indexPublished(job.published);
  const versions = groupBy(job.published, publishedKey);
  const messages = messagesByType(contracts);
  const byText = new Map<string, Checker>();
  const checkerOf = memoized((expected: MessageSchema): Checker => {
    const text = canonicalJson([expected.schema, expected.allow]);
    return obtain(byText, text, () => createChecker(expected));
  });
  const checkOf = (owner: Check['owner'], route: Route, choices: MessageSchema[]): Check => ({
    owner,
    checkers: within(formatRoute(route), () => [...new Set(choices.map(checkerOf))]),
    options: {
      reader: owner === 'receiver' ? route.to : `the schema of ${route.from}`,
      values: job.values,
    },
    losses: choices.flatMap(({ losses = [] }) => losses),
  });

  // A published schema holds for every counterpart, and there may be a new one on each line.
  const publishedChecks = new Map<PublishedSchema, Check[]>();
  function checksOfPublished(found: PublishedSchema | undefined, route: Route): Check[] {
    if (!found) return [];
    return obtain(publishedChecks, found, () => {
      const live = versions.get(publishedKey(found)) ?? [];
      // Any live version of a sender may have sent a message; every receiver must accept it.
      return found.side === 'sends'
        ? [checkOf('sender', route, live)]
        : live.map((accepted) => checkOf('receiver', route, [accepted]));
    });
  }

  const types = new Set([...job.expectations, ...job.published].map(({ type }) => type));
  return (route) => {
    if (!types.has(route.type) && !messages.has(route.type)) return [];
    return [
      ...(expectations.get(routeKey(route)) ?? []).map(
        ({ owner, choices, content, isLive, isSilent }): Check => {
          return { ...checkOf(owner, route, choices), content, isLive, isSilent };
        },
      ),
      ...checksOfPublished(published.accepts(route), route),
      ...(messages.get(route.type) ?? []).map((contract): Check => {
        return { ...checkOf('receiver', route, [contract.accepted()]), contract };
      }),
      ...checksOfPublished(published.sends(route), route),
    ].toSorted((a, b) => Number(a.owner === 'sender') - Number(b.owner === 'sender'));
  };
}
