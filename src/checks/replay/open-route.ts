import type { LinePosition } from '../../traffic/sources/source.ts';
import { Cache } from '../../support/cache.ts';
import { andThen, type Eventually } from '../../support/eventually.ts';
import { shareableText } from '../../traffic/masking/shareable.ts';
import {
  all,
  type RouteCheck,
  hiddenIn,
  holdsOwnCode,
  runCheck,
  runValidators,
  rulesOf,
} from './route-checks.ts';
import type { RuleSet } from '../../schema/rules/rules.ts';
import type { StoredTraits } from './conversations/records.ts';
import { type FieldReader, fieldReader } from './scan/fields.ts';
import { DriftCounter } from './drift.ts';
import { filtersByTime, passesSpan } from './filter.ts';
import { type ScanPlan, ScanPlanner } from './scan/plan.ts';
import { addTime } from './tally/histogram.ts';
import {
  clipPath,
  comparePositions,
  earliestFirst,
  type MaskedConstraint,
  type Obstacles,
  type RouteSide,
  type RouteRow,
  uniteHidden,
  widenWindow,
} from './tally/rows.ts';
import { requestOf, type Route } from '../../model/route.ts';
import type { EngineContext } from './engine-context.ts';
import { OutlineVerdicts } from './outline-verdicts.ts';
import { type MessageToJudge, RouteFindings } from './route-findings.ts';

const MAX_NOTED_MASKS = 1000;

const NO_TIME =
  'has no "time" that can be read without doubt, such as 2027-01-31T09:30:00Z, to filter by';

const validatedContent = ({ content, contracts, lossy }: RouteCheck): string[] =>
  content && contracts.size > 0 && lossy.length === 0 ? [content] : [];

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
  #outlined: OutlineVerdicts | undefined;
  #lastMasks: readonly string[] | undefined;
  #notedMasks: Cache<string, true> | undefined;
  readonly #findings: RouteFindings;

  constructor(
    routeSide: RouteSide,
    route: Route,
    checks: RouteCheck[] | undefined,
    context: EngineContext,
    obstacles?: Obstacles,
  ) {
    const { job, builder, planner } = context;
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
    this.needsBodies = !!checks?.some(holdsOwnCode);
    this.needsTimes = reported.length === 0 || reported.some(({ lossy }) => lossy.length > 0);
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
    this.#findings = new RouteFindings(route, this.row, context);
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
    this.#drift?.count(message.body);
    if (message.outline && !this.#hasContract && this.#countByOutline(message, checks)) return;
    const verdicts = message.isAccepted ? [] : checks.map((check) => runCheck(check, message));
    if (!this.#hasContract) return this.#findings.enter(message, checks, verdicts);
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
    return andThen(all(completed), (found) => this.#findings.enter(kept, checks, found));
  }

  /** Hands all that it has counted to the tally. */
  close(): void {
    this.#findings.flush();
    this.#drift?.flush();
    if (this.row.messages === 0) return;
    this.#findings.enterUnproved(this.#reported);
    this.#context.builder.routes.add(this.row);
  }

  #countByOutline(message: MessageToJudge, checks: RouteCheck[]): boolean {
    this.#outlined ??= new OutlineVerdicts(checks, this.#findings.hasWaivers);
    const verdicts = this.#outlined.on(message);
    return !!verdicts && this.#findings.countKnown(message, checks, verdicts);
  }
}
