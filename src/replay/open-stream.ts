import type { Finding, Route } from '../finding/finding.ts';
import { isError } from '../finding/finding.ts';
import { applyWaivers } from '../finding/waiver.ts';
import type { Outline } from '../schema/diagnosis/outline.ts';
import { withoutPersonalKeys } from '../traffic/personal-keys.ts';
import { type Check, type Checked, runCheck, runContract } from './checks.ts';
import { DriftCounter } from './drift.ts';
import { filtersByTime, passesTime } from './filter.ts';
import type { ReplayJob } from './job.ts';
import type { Sampler } from './sample.ts';
import type { Plan, Planner } from './scan/plan.ts';
import { addTime } from './tally/histogram.ts';
import {
  clipPath,
  comparePlaces,
  type GroupRow,
  type Place,
  type Stream,
  type StreamRow,
  widenWindow,
} from './tally/rows.ts';
import type { Ledger } from './tally/tally.ts';

const MAX_OPEN_GROUPS = 64;
const MAX_KEPT_VERDICTS = 64;

const NO_TIME =
  'has no "time" that can be read without doubt, such as 2027-01-31T09:30:00Z, to filter by';

/** What all streams of one engine share. */
export interface Setting {
  job: ReplayJob;
  now: Date;
  ledger: Ledger;
  planner: Planner;
  sampler: Sampler | undefined;
}

export interface Judged extends Checked {
  time: number | undefined;
  place: Place;
  /** With an outline: whether the body has been asked for as well. */
  readonly isParsed?: boolean;
}

/** An undeclared key can be somebody's address, and a tally holds no production value. */
const groupedPath = ({ group, path }: Finding): string =>
  clipPath(withoutPersonalKeys(group ?? path));

/** The messages of one route, as one side recorded them, while they are being read. */
export class OpenStream {
  readonly row: StreamRow;
  /** Undefined when every body has to be parsed. */
  readonly plan: Plan | undefined;
  /** The last run of lines whose further sound messages only need counting. */
  countedRun = 0;
  readonly #route: Route;
  /** Undefined when the filter leaves the route out. */
  readonly #checks: Check[] | undefined;
  readonly #hasContract: boolean;
  readonly #setting: Setting;
  readonly #drift: DriftCounter | undefined;
  /** By path. Most findings are like an earlier one, and are only counted here. */
  readonly #groups = new Map<string, GroupRow[]>();
  readonly #verdicts = new Map<Outline, Finding[][]>();

  constructor(stream: Stream, route: Route, checks: Check[] | undefined, setting: Setting) {
    const { job, ledger, planner } = setting;
    const reported = checks?.filter(({ isSilent }) => !isSilent) ?? [];
    const schema = job.drift ? reported[0]?.checkers[0]?.root : undefined;
    this.#route = route;
    this.#checks = checks;
    this.#setting = setting;
    this.#hasContract = reported.some(({ contract }) => contract);
    this.#drift = schema && new DriftCounter(stream, schema, ledger.drift);
    const roots = checks?.map(({ checkers }) => checkers.map(({ root }) => root)) ?? [];
    this.plan = this.#hasContract || schema ? undefined : planner.planOfChoices(roots);
    this.row = {
      stream,
      isChecked: reported.length > 0,
      messages: 0,
      violations: 0,
      redacted: 0,
      first: { order: 0, file: '', line: 0 },
      losses: this.#hasContract ? [] : reported.flatMap(({ losses }) => losses),
    };
  }

  /** Counts a message. False when it is not to be checked. */
  admit(place: Place, time: number | undefined, isRedacted: boolean): boolean {
    const { row } = this;
    const { job, ledger } = this.#setting;
    if (this.#checks && time === undefined && filtersByTime(job.filter)) {
      ledger.addUnreadable(place, NO_TIME);
      return false;
    }
    if (!this.#checks || (time !== undefined && !passesTime(job.filter, time))) {
      ledger.filtered++;
      return false;
    }
    if (row.messages++ === 0 || comparePlaces(place, row.first) < 0) row.first = place;
    if (isRedacted) row.redacted++;
    if (time === undefined) return true;
    widenWindow(row, time, time);
    if (job.timeline) row.timeline = addTime(row.timeline, time);
    return true;
  }

  /** Gives a promise only where a contract's own validator is asked. */
  judge(message: Judged): Promise<void> | undefined {
    const checks = this.#checks ?? [];
    this.#drift?.count(message.body);
    const verdicts = this.#verdictsOn(message, checks);
    if (this.#hasContract) {
      const { body, redacted } = message;
      const completed = checks.map(async (check, index) =>
        verdicts[index]?.length ? verdicts[index] : runContract(check, body, redacted),
      );
      return Promise.all(completed).then((all) => this.#enter(message, checks, all));
    }
    this.#enter(message, checks, verdicts);
    return undefined;
  }

  /** Hands all that it has counted to the ledger. */
  close(): void {
    this.#flushGroups();
    this.#drift?.flush();
    if (this.row.messages > 0) this.#setting.ledger.streams.add(this.row);
  }

  #verdictsOn(message: Judged, checks: Check[]): Finding[][] {
    const recurring = message.outline?.recurs ? message.outline : undefined;
    const known = recurring && this.#verdicts.get(recurring);
    if (known) return known;
    const verdicts = checks.map((check) => runCheck(check, message));
    // Findings that needed the body hold for this message alone.
    if (recurring && !message.isParsed && this.#verdicts.size < MAX_KEPT_VERDICTS) {
      this.#verdicts.set(recurring, verdicts);
    }
    return verdicts;
  }

  #enter(message: Judged, checks: Check[], verdicts: Finding[][]): void {
    const { job, now } = this.#setting;
    const counted: GroupRow[] = [];
    let isViolation = false;
    for (let index = 0; index < checks.length; index++) {
      const check = checks[index] as Check;
      const found = verdicts[index] as Finding[];
      if (found.length === 0) continue;
      if (check.content) this.#enterRejection(check.content, found, checks, verdicts);
      if (check.isSilent) continue;
      const findings = job.waivers ? applyWaivers(found, this.#route, job.waivers, now) : found;
      for (const finding of findings) {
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

  #groupOf(found: Finding, { owner }: Check, message: Judged): GroupRow {
    const { code, severity } = found;
    const written = found.group ?? found.path;
    const path = this.#groups.has(written) ? written : groupedPath(found);
    const atPath = this.#groups.get(path) ?? [];
    const known = atPath.find(
      ({ finding }) => finding.code === code && finding.severity === severity,
    );
    if (known && comparePlaces(known.first, message.place) <= 0) return known;
    const { message: text, fix, actual, waived } = found;
    const first = {
      first: message.place,
      finding: { code, severity, message: text, fix, actual, waived },
      against: owner,
      sample: this.#setting.sampler?.(this.#route, message, found.path),
    };
    if (known) return Object.assign(known, first);
    const group = { stream: this.row.stream, path, count: 0, ...first };
    this.#groups.set(path, [...atPath, group]);
    return group;
  }

  #flushGroups(): void {
    for (const atPath of this.#groups.values()) {
      for (const group of atPath) this.#setting.ledger.groups.add(group);
    }
    this.#groups.clear();
  }

  /** Counts a pact's rejection, and again for each live pact that accepts the message. */
  #enterRejection(content: string, found: Finding[], checks: Check[], verdicts: Finding[][]): void {
    const { stream } = this.row;
    const accepting = checks.filter(({ isLive }, index) => isLive && !verdicts[index]?.length);
    const groups = new Map([['', { code: '', path: '', message: '', fix: '' }]]);
    for (const finding of found) {
      const { code, message, fix } = finding;
      const path = groupedPath(finding);
      groups.set(`${code} ${path}`, { code, path, message, fix });
    }
    for (const liveContent of ['', ...accepting.flatMap((live) => live.content ?? [])]) {
      for (const group of groups.values()) {
        this.#setting.ledger.rejections.add({ stream, content, liveContent, ...group, count: 1 });
      }
    }
  }
}
