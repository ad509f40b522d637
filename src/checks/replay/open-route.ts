import type { LinePosition } from '../../traffic/sources/source.ts';
import { Cache } from '../../support/cache.ts';
import { andThen, type Eventually } from '../../support/eventually.ts';
import { type Finding, isError } from '../../model/finding.ts';
import { RATHER_A_RULE } from '../../model/rule.ts';
import type { Json } from '../../support/json.ts';
import { obtain } from '../../support/lists.ts';
import { applyWaivers } from '../../model/waiver.ts';
import { hasTimes, warningsOn } from '../../schema/diagnosis/diagnose.ts';
import { accepts } from '../../schema/validate.ts';
import type { Outline } from '../../schema/diagnosis/outline.ts';
import { memoized } from '../../schema/nodes.ts';
import type { MessageSchema } from '../../schema/types.ts';
import type { Marks } from '../../traffic/masking/masked-body.ts';
import { withoutPersonalKeys } from '../../traffic/masking/personal-keys.ts';
import { reportable } from '../../traffic/masking/reportable.ts';
import { shareableText } from '../../traffic/masking/shareable.ts';
import {
  all,
  type RouteCheck,
  type MessageToCheck,
  hiddenIn,
  runCheck,
  runValidators,
  rulesOf,
} from './route-checks.ts';
import type { RuleSet } from '../../schema/rules/rules.ts';
import type { StoredTraits } from './conversations/records.ts';
import { type FieldReader, fieldReader } from './scan/fields.ts';
import type { Definitions } from './definitions.ts';
import { DriftCounter } from './drift.ts';
import { filtersByTime, passesSpan } from './filter.ts';
import type { ReplayJob } from './job.ts';
import type { Sampler } from './sample.ts';
import { type ScanPlan, ScanPlanner } from './scan/plan.ts';
import { addTime } from './tally/histogram.ts';
import {
  clipPath,
  comparePositions,
  earliestFirst,
  type GroupRow,
  type MaskedConstraint,
  type Obstacles,
  type RejectionRow,
  type RouteSide,
  type RouteRow,
  uniteHidden,
  widenWindow,
} from './tally/rows.ts';
import type { TallyBuilder } from './tally/tally.ts';
import { requestOf, type Route } from '../../model/route.ts';

const MAX_OPEN_GROUPS = 64;
const MAX_KEPT_VERDICTS = 64;
const MAX_NOTED_MASKS = 1000;
const KNOWN_WORDS_LENGTH = 100_000;

const NO_TIME =
  'has no "time" that can be read without doubt, such as 2027-01-31T09:30:00Z, to filter by';

/** What all routes of one engine share. */
export interface EngineContext {
  job: ReplayJob;
  now: Date;
  builder: TallyBuilder;
  planner: ScanPlanner;
  definitions: Definitions;
  sampler: Sampler | undefined;
  isNamed: (route: Route) => boolean;
  /** Absent where no schema has a loss. */
  unprovedPlacesOf: ((expected: MessageSchema) => Finding[]) | undefined;
}

export interface MessageToJudge extends MessageToCheck {
  time: number | undefined;
  position: LinePosition;
  /** It is known to meet all the schemas and their rules. */
  isAccepted?: boolean;
  /** With an outline: whether the body has been asked for as well. */
  readonly isParsed?: boolean;
}

/** The findings of each check of a route. */
type FindingsByCheck = Finding[][];

/** An undeclared key can be somebody's address, and a tally holds no production value. */
const groupedPath = ({ group, path }: Finding): string =>
  clipPath(withoutPersonalKeys(group ?? path));

const knownWords = new Cache<string, string>(KNOWN_WORDS_LENGTH, (_, message) => message.length);

/** A contract's own validator may quote what it was given. */
const wordsOf = ({ message }: Finding): string =>
  obtain(knownWords, message, () => shareableText(message));

const validatedContent = ({ content, contracts, lossy }: RouteCheck): string[] =>
  content && contracts.size > 0 && lossy.length === 0 ? [content] : [];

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

/** The messages of one route, as one side recorded them, while they are being read. */
export class OpenRoute {
  readonly row: RouteRow;
  readonly plan: ScanPlan;
  /** Even a message that the scanner accepts has to be judged. */
  readonly needsBodies: boolean;
  /** The report names its earliest message, so the time of each is read. */
  readonly needsTimes: boolean;
  /** The engine's last pass in which its further sound messages only need counting. */
  countedPass = 0;
  /** No contract covers it, so a call that carries its tool's definition is held against that. */
  readonly takesDefinitions: boolean;
  readonly route: Route;
  /** The rules of all its schemas. The scanner knows nothing of them. */
  readonly rules: readonly RuleSet[];
  /** It is a reply's, and one of them reads `request`. */
  readonly readsRequest: boolean;
  /** Reads what they need of the scanner's body. */
  readonly readFields: FieldReader;
  /** What the checks of conversations know of it, once they have asked. */
  traits: StoredTraits | undefined = undefined;
  /** Undefined when the filter leaves the route out. */
  readonly #checks: RouteCheck[] | undefined;
  readonly #reported: RouteCheck[];
  readonly #hasContract: boolean;
  readonly #context: EngineContext;
  readonly #drift: DriftCounter | undefined;
  /** By path. Most findings are like an earlier one, and are only counted here. */
  readonly #groups = new Map<string, GroupRow[]>();
  readonly #verdicts = new Map<Outline, Marks & { verdicts: FindingsByCheck }>();
  #lastMasks: readonly string[] | undefined;
  #notedMasks: Cache<string, true> | undefined;
  readonly #withWaivers: ((found: Finding[]) => Finding[]) | undefined;

  constructor(
    routeSide: RouteSide,
    route: Route,
    checks: RouteCheck[] | undefined,
    context: EngineContext,
    obstacles?: Obstacles,
  ) {
    const { job, now, builder, planner } = context;
    const { waivers } = job;
    const reported = (this.#reported = checks?.filter(({ isSilent }) => !isSilent) ?? []);
    const schema = job.drift ? reported[0]?.checkers[0]?.root : undefined;
    this.takesDefinitions = !!checks && reported.length === 0;
    this.route = route;
    this.#checks = checks;
    this.#context = context;
    this.#hasContract = !!checks?.some(({ contracts }) => contracts.size > 0);
    this.#drift = schema && new DriftCounter(routeSide, schema, builder.drift);
    const roots = checks?.map(({ checkers }) => checkers.map(({ root }) => root)) ?? [];
    this.plan = planner.planOfChoices(roots);
    this.rules = rulesOf(checks ?? []);
    this.readsRequest = this.rules.some(({ readsRequest }) => readsRequest) && !!requestOf(route);
    this.readFields = fieldReader(this.rules.flatMap(({ places }) => places.self));
    this.needsBodies = this.#hasContract;
    this.needsTimes = reported.length === 0 || reported.some(({ lossy }) => lossy.length > 0);
    this.#withWaivers = waivers?.length
      ? memoized((found) => applyWaivers(found, route, waivers, now))
      : undefined;
    this.row = {
      routeSide,
      isChecked: reported.length > 0,
      isByDefinition: reported[0]?.owner === 'definition' || undefined,
      obstacles,
      isNamed: context.isNamed(route),
      isUnproved: false,
      messages: 0,
      violations: 0,
      redacted: 0,
      whollyRedacted: 0,
      first: { order: 0, file: '', line: 0 },
      offSchema: checks?.some(({ isPublished }) => isPublished) ? 0 : undefined,
      losses: reported
        .filter(({ owner }) => owner === 'receiver' || !this.#hasContract)
        .flatMap(({ lossy }) => lossy.flatMap(({ losses = [] }) => losses)),
      hidden: [],
      validated: this.#hasContract ? checks?.flatMap(validatedContent) : undefined,
    };
  }

  /** The same route, for the calls that carry this definition. */
  definedBy(definition: unknown): OpenRoute {
    const { job, definitions } = this.#context;
    const { routeSide, obstacles } = this.row;
    const { check, fault } = definitions.read(definition, {
      reader: this.route.to,
      values: job.values,
    });
    return new OpenRoute(
      routeSide,
      this.route,
      [...(check ? [check] : []), ...(this.#checks ?? [])],
      // A planner keeps all its plans, and there may be no end of definitions.
      { ...this.#context, planner: new ScanPlanner() },
      fault ? { ...obstacles, 'unreadable-definition': clipPath(shareableText(fault)) } : obstacles,
    );
  }

  /** The filter lets a message of this time through. */
  passes(time: number | undefined): boolean {
    const { filter } = this.#context.job;
    return (
      !!this.#checks &&
      (time === undefined ? !filtersByTime(filter) : passesSpan(filter, time, time))
    );
  }

  /** For bodies that are not redacted. */
  meetsRules(body: unknown, request?: unknown): boolean {
    for (const rules of this.rules) if (!rules.holds(body, request)) return false;
    return true;
  }

  /** Counts a message. False when it is not to be checked. */
  admit(position: LinePosition, time: number | undefined, isRedacted: boolean): boolean {
    const { row } = this;
    const { job, builder } = this.#context;
    if (this.#checks && time === undefined && filtersByTime(job.filter)) {
      builder.addUnreadable(position, NO_TIME);
      return false;
    }
    if (!this.passes(time)) {
      builder.filtered++;
      return false;
    }
    const compare = this.needsTimes ? earliestFirst : comparePositions;
    if (row.messages++ === 0 || compare(position, row.first) < 0)
      row.first = this.needsTimes ? position : { ...position, time: undefined };
    if (isRedacted) row.redacted++;
    if (time === undefined) return true;
    widenWindow(row, time, time);
    if (job.timeline) row.timeline = addTime(row.timeline, time);
    return true;
  }

  /** Names the constraints that these masks hide, whether or not the masks happen to meet them. */
  noteMasks(masked: readonly string[]): void {
    if (masked === this.#lastMasks) return;
    this.#lastMasks = masked;
    const noted = (this.#notedMasks ??= new Cache(MAX_NOTED_MASKS));
    for (const pointer of masked) {
      if (noted.get(pointer)) continue;
      noted.set(pointer, true);
      this.noteHidden(this.#reported.flatMap((check) => hiddenIn(check, pointer)));
    }
  }

  noteHidden(hidden: MaskedConstraint[]): void {
    if (hidden.length > 0) this.row.hidden = uniteHidden([this.row.hidden, hidden]);
  }

  /** For a body of the scanner's that is not judged. */
  countDrift(scanner: { bodyStart: number; body(): unknown }): void {
    const drift = this.#drift;
    if (drift && !drift.countScanned(scanner.bodyStart)) drift.count(scanner.body());
  }

  /** Gives a promise only where a contract's own validator is asynchronous. */
  judge(message: MessageToJudge): Eventually<void> {
    const checks = this.#checks ?? [];
    const verdicts = message.isAccepted ? [] : this.#verdictsOn(message, checks);
    this.#drift?.count(message.body);
    if (!this.#hasContract) return this.#enter(message, checks, verdicts);
    // The scanner's message is gone by the time that a promise settles.
    const { body, redacted, masked, time, position, request } = message;
    const kept = { body, redacted, masked, time, position, request };
    const completed = checks.map((check, index) => {
      const found = verdicts[index] ?? [];
      // What the schema found may be waived, so the validator is asked all the same.
      return andThen(runValidators(check, kept), (own) =>
        own.length === 0
          ? found
          : [
              ...found,
              ...own.filter(
                ({ code, path, rule }) =>
                  !found.some(
                    (each) => each.code === code && each.path === path && each.rule === rule,
                  ),
              ),
            ],
      );
    });
    return andThen(all(completed), (found) => this.#enter(kept, checks, found));
  }

  /** Hands all that it has counted to the tally. */
  close(): void {
    this.#flushGroups();
    this.#drift?.flush();
    if (this.row.messages === 0) return;
    this.#enterUnproved();
    this.#context.builder.routes.add(this.row);
  }

  /** A receiver's rule that nothing here could apply concerns every message of the route. */
  #enterUnproved(): void {
    const { builder, unprovedPlacesOf } = this.#context;
    const found = this.#reported
      .filter(({ owner }) => owner === 'receiver')
      .flatMap(({ lossy }) => lossy.flatMap((each) => unprovedPlacesOf?.(each) ?? []));
    if (found.length === 0) return;
    const places = [...new Map(found.map((finding) => [finding.path, finding])).values()];
    const { routeSide, messages: count, first, timeline } = this.row;
    for (const { code, severity, path, message, waived } of this.#withWaivers?.(places) ?? places) {
      this.row.isUnproved ||= !waived;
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

  #verdictsOn(message: MessageToJudge, checks: RouteCheck[]): FindingsByCheck {
    const recurring = message.outline?.recurs ? message.outline : undefined;
    const known = recurring && this.#verdicts.get(recurring);
    const { redacted, masked } = message;
    // The scanner gives the very same lists for lines that name the same places.
    if (known?.redacted === redacted && known.masked === masked) return known.verdicts;
    const verdicts = checks.map((check) => runCheck(check, message));
    // Findings that needed the body hold for this message alone.
    if (recurring && !message.isParsed && this.#verdicts.size < MAX_KEPT_VERDICTS) {
      this.#verdicts.set(recurring, { redacted, masked, verdicts });
    }
    return verdicts;
  }

  #enter(message: MessageToJudge, checks: RouteCheck[], verdicts: FindingsByCheck): void {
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
      if (check.isPublished && !isSound) this.row.offSchema = (this.row.offSchema ?? 0) + 1;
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
    if (isViolation) this.row.violations++;
    if (this.#groups.size > MAX_OPEN_GROUPS) this.#flushGroups();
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
      routeSide: this.row.routeSide,
      path,
      count: known?.count ?? 0,
      first: message.position,
      finding: { code, severity, message: wordsOf(found), fix, actual, waived, rule },
      against: owner,
      sample: this.#context.sampler?.(this.route, message, found.path),
    };
    if (known) return Object.assign(known, group);
    atPath.push(group);
    this.#groups.set(path, atPath);
    return group;
  }

  #flushGroups(): void {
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
    const { routeSide } = this.row;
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
}
