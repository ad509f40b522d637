import type { LinePosition } from '../../traffic/sources/source.ts';
import { Cache } from '../../support/cache.ts';
import { type Finding, isError } from '../../model/finding.ts';
import { RATHER_A_RULE } from '../../model/rule.ts';
import type { Json } from '../../support/json.ts';
import { obtain } from '../../support/lists.ts';
import { applyWaivers } from '../../model/waiver.ts';
import { hasTimes, warningsOn } from '../../schema/diagnosis/diagnose.ts';
import { accepts } from '../../schema/validate.ts';
import { memoized } from '../../schema/nodes.ts';
import { withoutPersonalKeys } from '../../traffic/masking/personal-keys.ts';
import { reportable } from '../../traffic/masking/reportable.ts';
import { shareableText } from '../../traffic/masking/shareable.ts';
import type { RouteCheck, MessageToCheck } from './route-checks.ts';
import { addTime } from './tally/histogram.ts';
import {
  clipPath,
  earliestFirst,
  type GroupRow,
  type RejectionRow,
  type RouteRow,
} from './tally/rows.ts';
import type { Route } from '../../model/route.ts';
import type { EngineContext } from './engine-context.ts';

const MAX_OPEN_GROUPS = 64;
const KNOWN_WORDS_LENGTH = 100_000;

export interface MessageToJudge extends MessageToCheck {
  time: number | undefined;
  position: LinePosition;
  /** It is known to meet all the schemas and their rules. */
  isAccepted?: boolean;
  /** With an outline: whether the body has been asked for as well. */
  readonly isParsed?: boolean;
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

/** Groups and counts the findings on one route, and hands them to the tally. */
export class RouteFindings {
  readonly #route: Route;
  readonly #row: RouteRow;
  readonly #context: EngineContext;
  /** By path. Most findings are like an earlier one, and are only counted here. */
  readonly #groups = new Map<string, GroupRow[]>();
  readonly #withWaivers: ((found: Finding[]) => Finding[]) | undefined;

  constructor(route: Route, row: RouteRow, context: EngineContext) {
    const { waivers } = context.job;
    this.#route = route;
    this.#row = row;
    this.#context = context;
    this.#withWaivers = waivers?.length
      ? memoized((found) => applyWaivers(found, route, waivers, context.now))
      : undefined;
  }

  enter(message: MessageToJudge, checks: RouteCheck[], verdicts: FindingsByCheck): void {
    const { job } = this.#context;
    const counted: GroupRow[] = [];
    let isViolation = false;
    for (let index = 0; index < verdicts.length; index++) {
      const check = checks[index] as RouteCheck;
      const isSound = verdicts[index]?.length === 0;
      const found = isSound ? warningsIn(check, message) : (verdicts[index] as Finding[]);
      if (found.length === 0) continue;
      if (check.content && !isSound)
        this.#enterRejection(check.content, found, checks, verdicts, message.time);
      if (check.isPublished && !isSound) this.#row.offSchema = (this.#row.offSchema ?? 0) + 1;
      if (check.isSilent) continue;
      for (const finding of this.#withWaivers?.(found) ?? found) {
        isViolation ||= isError(finding);
        const group = this.#groupOf(finding, check, message);
        // A group counts messages, however often each has the finding.
        if (counted.includes(group)) continue;
        counted.push(group);
        group.count++;
        if (job.timeline) group.timeline = addTime(group.timeline, message.time);
      }
    }
    if (isViolation) this.#row.violations++;
    if (this.#groups.size > MAX_OPEN_GROUPS) this.flush();
  }

  #groupOf(found: Finding, { owner }: RouteCheck, message: MessageToJudge): GroupRow {
    const { code, severity, rule } = found;
    const written = found.group ?? found.path;
    const path = this.#groups.has(written) ? written : groupedPath(found);
    const atPath = this.#groups.get(path) ?? [];
    const known = atPath.find(
      ({ finding }) =>
        finding.code === code && finding.severity === severity && finding.rule === rule,
    );
    if (known && earliestFirst(known.first, message.position) <= 0) return known;
    const { fix, waived } = found;
    const actual = found.actual && reportable([found], message.body as Json)[0]?.actual;
    const group: GroupRow = {
      routeSide: this.#row.routeSide,
      path,
      count: known?.count ?? 0,
      first: message.position,
      finding: { code, severity, message: wordsOf(found), fix, actual, waived, rule },
      against: owner,
      sample: this.#context.sampler?.(this.#route, message, found.path),
    };
    if (known) return Object.assign(known, group);
    atPath.push(group);
    this.#groups.set(path, atPath);
    return group;
  }

  flush(): void {
    for (const atPath of this.#groups.values()) {
      for (const group of atPath) this.#context.builder.groups.add(group);
    }
    this.#groups.clear();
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
