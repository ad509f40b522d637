import type { LinePosition } from '../../traffic/sources/source.ts';
import { Cache } from '../../support/cache.ts';
import { type Finding, isError } from '../../model/finding.ts';
import { RATHER_A_RULE } from '../../model/rule.ts';
import type { Json } from '../../support/json.ts';
import { append, obtain } from '../../support/lists.ts';
import { applyWaivers } from '../../model/waiver.ts';
import { warningsOn } from '../../schema/diagnosis/diagnose.ts';
import { hasTimes } from '../../schema/diagnosis/times.ts';
import type { Outline } from '../../schema/diagnosis/outline.ts';
import { accepts } from '../../schema/validate.ts';
import { memoized } from '../../schema/nodes.ts';
import { withoutPersonalKeys } from '../../traffic/masking/personal-keys.ts';
import { reportable } from '../../traffic/masking/reportable.ts';
import { shareableText } from '../../traffic/masking/shareable.ts';
import type { RouteCheck, MessageToCheck } from './route-checks.ts';
import { compareKeys } from './tally/bounded-table.ts';
import { addTime } from './tally/histogram.ts';
import {
  clipPath,
  earliestFirst,
  type GroupRow,
  type RejectionRow,
  type RouteRow,
} from './tally/rows.ts';
import { type Route, routeKey } from '../../model/route.ts';
import type { EngineContext } from './engine-context.ts';

const MAX_OPEN_GROUPS = 64;
const KNOWN_WORDS_LENGTH = 100_000;

export interface MessageToJudge extends MessageToCheck {
  time: number | undefined;
  position: LinePosition;
  /** It is known to meet all the schemas and their rules. */
  isAccepted?: boolean;
  readonly outline?: Outline | undefined;
}

/** The findings of each check of a route. */
export type FindingsByCheck = Finding[][];

/** An undeclared key can be somebody's address, and a tally holds no production value. */
const groupedPath = ({ group, path }: Finding): string =>
  clipPath(withoutPersonalKeys(group ?? path));

const knownWords = new Cache<string, string>(KNOWN_WORDS_LENGTH, (_, message) => message.length);

/** A contract's own validator may quote what it was given. */
const wordsOf = ({ message }: Finding): string =>
  obtain(knownWords, message, () => shareableText(message));

const UNPROVED_FIX = `Give the receiver's own validator with --contracts, --pydantic or --command, or waive unproved-place here. ${RATHER_A_RULE}`;

/** The scanner's own formats decline a time that gets a warning, so its message comes here. */
function warningsIn({ checkers, isSilent }: RouteCheck, message: MessageToJudge): Finding[] {
  if (isSilent || !checkers.some(({ root }) => hasTimes(root))) return [];
  return checkers.flatMap(({ root }) => {
    const warnings = warningsOn(root, message.body);
    // Of several schemas, only one that the message meets has a say.
    const isMeant = warnings.length > 0 && (checkers.length === 1 || accepts(root, message.body));
    return isMeant ? warnings : [];
  });
}

/** Gathers the places of one code that the tally has no room for. Its path is the first of them. */
interface Overflow {
  group: GroupRow;
  /** The places that the message at `position` has added. */
  paths: Set<string>;
  position: LinePosition;
}

const isAlike = ({ finding }: GroupRow, { code, severity, rule }: Finding): boolean =>
  finding.code === code && finding.severity === severity && finding.rule === rule;

function alikeAmong(groups: readonly GroupRow[], found: Finding): GroupRow | undefined {
  for (const group of groups) if (isAlike(group, found)) return group;
  return undefined;
}

/** Each place counts by itself, as it would in a row of its own. */
function addOverflow(
  groups: GroupRow[],
  overflow: Overflow,
  path: string,
  position: LinePosition,
): true {
  const { group, paths } = overflow;
  if (overflow.position !== position) paths.clear();
  overflow.position = position;
  if (earliestFirst(position, group.first) < 0) group.first = position;
  if (paths.size < paths.add(path).size) groups.push(group);
  return true;
}

/** Groups and counts the findings on one route, and hands them to the tally. */
export class RouteFindings {
  readonly hasWaivers: boolean;
  readonly #route: Route;
  readonly #row: RouteRow;
  readonly #context: EngineContext;
  /** By path. Most findings are like an earlier one, and are only counted here. */
  readonly #groups = new Map<string, GroupRow[]>();
  #overflows: Overflow[] = [];
  readonly #withWaivers: ((found: Finding[]) => Finding[]) | undefined;

  constructor(route: Route, row: RouteRow, context: EngineContext) {
    const { waivers } = context.job;
    this.hasWaivers = !!waivers?.some((waiver) => routeKey(waiver) === routeKey(route));
    this.#route = route;
    this.#row = row;
    this.#context = context;
    this.#withWaivers = waivers?.length
      ? memoized((found) => applyWaivers(found, route, waivers, context.now))
      : undefined;
  }

  enter(message: MessageToJudge, checks: RouteCheck[], verdicts: FindingsByCheck): void {
    this.#enter(message, checks, verdicts, true);
  }

  /**
   * The same for verdicts of which only the codes and groups are sure. False, with nothing counted,
   * if the message has to give its own words to some group.
   */
  countKnown(message: MessageToJudge, checks: RouteCheck[], verdicts: FindingsByCheck): boolean {
    return this.#enter(message, checks, verdicts, false);
  }

  #enter(
    message: MessageToJudge,
    checks: RouteCheck[],
    verdicts: FindingsByCheck,
    isExact: boolean,
  ): boolean {
    const groups: GroupRow[] = [];
    let isViolation = false;
    for (let index = 0; index < verdicts.length; index++) {
      const check = checks[index] as RouteCheck;
      let found = verdicts[index] as Finding[];
      if (found.length === 0 && isExact) found = warningsIn(check, message);
      if (found.length === 0 || check.isSilent) continue;
      for (const finding of this.#withWaivers?.(found) ?? found) {
        isViolation ||= isError(finding);
        if (this.#addGroup(groups, finding, check, message, isExact)) continue;
        for (const { paths } of this.#overflows) paths.clear();
        return false;
      }
    }
    for (const group of groups) {
      group.count++;
      if (this.#context.job.timeline) group.timeline = addTime(group.timeline, message.time);
    }
    for (let index = 0; index < verdicts.length; index++) {
      const { content, isPublished } = checks[index] as RouteCheck;
      const found = verdicts[index] as Finding[];
      if (found.length === 0) continue;
      if (content) this.#enterRejection(content, found, checks, verdicts, message.time);
      if (isPublished) this.#row.offSchema = (this.#row.offSchema ?? 0) + 1;
    }
    if (isViolation) this.#row.violations++;
    if (this.#groups.size > MAX_OPEN_GROUPS) this.flush();
    return true;
  }

  /** Lists a finding's group, once: a group counts messages, however often each has the finding. */
  #addGroup(
    groups: GroupRow[],
    found: Finding,
    check: RouteCheck,
    message: MessageToJudge,
    isExact: boolean,
  ): boolean {
    const { position } = message;
    const written = found.group ?? found.path;
    const atWritten = this.#groups.get(written);
    const path = atWritten ? written : groupedPath(found);
    const atPath = path === written ? atWritten : this.#groups.get(path);
    let group = atPath && alikeAmong(atPath, found);
    const overflow = group ? undefined : this.#overflows.find((each) => isAlike(each.group, found));
    if (overflow && compareKeys(path, overflow.group.path) >= 0)
      return addOverflow(groups, overflow, path, position);
    if (!group) {
      const { routeSide } = this.#row;
      const row = {
        routeSide,
        path,
        count: 0,
        first: position,
        finding: found,
        against: check.owner,
      };
      const listed = this.#context.builder.groups.find(row);
      if (listed === 'no-room') {
        const wider = overflow ?? { group: row, paths: new Set<string>(), position };
        if (!overflow) this.#overflows.push(wider);
        wider.group.path = path;
        return addOverflow(groups, wider, path, position);
      }
      if (!listed && !isExact) return false;
      group = listed ?? this.#describe(row, found, check, message);
      if (!listed) append(this.#groups, path, group);
    }
    if (earliestFirst(group.first, position) > 0) {
      if (!isExact) return false;
      this.#describe(group, found, check, message);
    }
    if (!groups.includes(group)) groups.push(group);
    return true;
  }

  #describe(
    group: GroupRow,
    found: Finding,
    { owner }: RouteCheck,
    message: MessageToJudge,
  ): GroupRow {
    const { code, severity, fix, waived, rule } = found;
    const actual = found.actual && reportable([found], message.body as Json)[0]?.actual;
    group.first = message.position;
    group.finding = { code, severity, message: wordsOf(found), fix, actual, waived, rule };
    group.against = owner;
    group.sample = this.#context.sampler?.(this.#route, message, found.path);
    return group;
  }

  flush(): void {
    const { groups } = this.#context.builder;
    for (const atPath of this.#groups.values()) for (const group of atPath) groups.add(group);
    for (const { group } of this.#overflows) groups.add(group);
    this.#groups.clear();
    this.#overflows = [];
  }

  /** Counts a pact's rejection, and again for each live pact that accepts the message. */
  #enterRejection(
    content: string,
    found: Finding[],
    checks: RouteCheck[],
    verdicts: FindingsByCheck,
    since: number | undefined,
  ): void {
    const { routeSide } = this.#row;
    const { rejections } = this.#context.builder;
    const accepting = checks.filter(({ isLive }, index) => isLive && !verdicts[index]?.length);
    const groups = new Map<
      string,
      Pick<RejectionRow, 'code' | 'path' | 'rule' | 'message' | 'fix'>
    >([['', { code: '', path: '', message: '', fix: '' }]]);
    for (const finding of found) {
      const { code, fix, rule } = finding;
      const path = groupedPath(finding);
      groups.set(`${code} ${path} ${rule}`, { code, path, rule, message: wordsOf(finding), fix });
    }
    for (const liveContent of ['', ...accepting.flatMap((live) => live.content ?? [])]) {
      for (const group of groups.values()) {
        rejections.add({ routeSide, content, liveContent, ...group, count: 1, since });
      }
    }
  }

  /** A receiver's rule that nothing here could apply concerns every message of the route. */
  enterUnproved(reported: readonly RouteCheck[]): void {
    const { builder, unprovedPlacesOf } = this.#context;
    const found = reported
      .filter(({ owner }) => owner === 'receiver')
      .flatMap(({ lossy }) => lossy.flatMap((each) => unprovedPlacesOf?.(each) ?? []));
    if (found.length === 0) return;
    const places = [...new Map(found.map((finding) => [finding.path, finding])).values()];
    const { routeSide, messages: count, first, timeline } = this.#row;
    for (const { code, severity, path, message, waived } of this.#withWaivers?.(places) ?? places) {
      this.#row.isUnproved ||= !waived;
      builder.groups.add({
        routeSide,
        path: clipPath(path),
        count,
        first,
        finding: { code, severity, message, fix: UNPROVED_FIX, waived },
        against: 'receiver',
        timeline: structuredClone(timeline),
      });
    }
  }
}
