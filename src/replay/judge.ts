import { type Finding, isError, type Route } from '../finding/finding.ts';
import { applyWaivers } from '../finding/waiver.ts';
import type { RecordedMessage } from '../traffic/read/parse-line.ts';
import { type Check, runCheck, runContract } from './checks.ts';
import type { ReplayJob } from './job.ts';
import type { Plan } from './scan/plan.ts';
import { histogramAt } from './tally/histogram.ts';
import type { GroupRow, Place, Stream, StreamRow } from './tally/rows.ts';
import type { Ledger } from './tally/tally.ts';

const MAX_PATH_LENGTH = 200;

/** One stream while it is being read. */
export interface OpenStream {
  route: Route;
  /** Undefined when the filter leaves the route out. */
  row: StreamRow | undefined;
  checks: Check[];
  /** Undefined when every body has to be parsed. */
  plan: Plan | undefined;
  /** The last run of lines in which a message of it was admitted. */
  run: number;
}

export interface Judged extends Pick<RecordedMessage, 'body' | 'redacted'> {
  place: Place;
  time: number | undefined;
}

export type Sampler = (route: Route, message: Judged, finding: Finding) => string;

function groupedPath({ group, path }: Finding): string {
  const grouped = group ?? path;
  if (grouped.length <= MAX_PATH_LENGTH) return grouped;
  // A copy, because a slice would keep the whole of a huge key in memory.
  return `${Buffer.from(grouped.slice(0, MAX_PATH_LENGTH)).toString()}…`;
}

/** Each finding once for its code and grouped path, since a group counts messages. */
function distinct(findings: Finding[]): Finding[] {
  if (findings.length < 2) return findings;
  const byGroup = new Map<string, Finding>();
  for (const finding of findings) {
    const key = `${finding.severity} ${finding.code} ${groupedPath(finding)}`;
    if (!byGroup.has(key)) byGroup.set(key, finding);
  }
  return [...byGroup.values()];
}

/** Holds parsed messages against the checks of their route, and enters the findings in a ledger. */
export class Judge {
  readonly #job: ReplayJob;
  readonly #ledger: Ledger;
  readonly #sampler: Sampler | undefined;
  readonly #now: Date;

  constructor(job: ReplayJob, ledger: Ledger, sampler: Sampler | undefined) {
    this.#job = job;
    this.#ledger = ledger;
    this.#sampler = sampler;
    this.#now = new Date(job.now ?? Date.now());
  }

  /** Gives a promise only where a contract's own validator is asked. */
  judge(stream: OpenStream, message: Judged): Promise<void> | undefined {
    const { checks } = stream;
    const { body, redacted } = message;
    const verdicts = checks.map((check) => runCheck(check, body, redacted));
    if (!checks.some(({ contract }) => contract)) {
      this.#enter(stream, message, verdicts);
      return undefined;
    }
    const completed = checks.map(async (check, index) =>
      verdicts[index]?.length ? verdicts[index] : runContract(check, body, redacted),
    );
    return Promise.all(completed).then((all) => this.#enter(stream, message, all));
  }

  #enter({ route, row, checks }: OpenStream, message: Judged, verdicts: Finding[][]): void {
    if (!row) return;
    let findings: Finding[] = [];
    let ofReceiver = 0;
    for (let index = 0; index < checks.length; index++) {
      const [check, found] = [checks[index], verdicts[index]];
      if (!check || !found?.length) continue;
      if (check.content) this.#enterRejection(row.stream, check.content, checks, verdicts, found);
      if (check.isSilent) continue;
      findings = findings.length === 0 ? found : [...findings, ...found];
      if (check.owner === 'receiver') ofReceiver = findings.length;
    }
    if (findings.length === 0) return;
    const { waivers, timeline } = this.#job;
    if (waivers?.length) findings = applyWaivers(findings, route, waivers, this.#now);
    if (findings.some(isError)) row.violations++;
    for (const finding of distinct(findings)) {
      const { code, severity, message: text, fix, actual, waived } = finding;
      const group: GroupRow = {
        stream: row.stream,
        path: groupedPath(finding),
        count: 1,
        first: message.place,
        finding: { code, severity, message: text, fix, actual, waived },
        against: findings.indexOf(finding) < ofReceiver ? 'receiver' : 'sender',
      };
      if (timeline && message.time !== undefined) group.timeline = histogramAt(message.time);
      if (this.#sampler) group.sample = this.#sampler(route, message, finding);
      this.#ledger.groups.add(group);
    }
  }

  /** Counts a pact's rejection, and again for each live pact that accepts the message. */
  #enterRejection(
    stream: Stream,
    content: string,
    checks: Check[],
    verdicts: Finding[][],
    found: Finding[],
  ): void {
    const accepting = checks.filter(({ isLive }, index) => isLive && !verdicts[index]?.length);
    const groups = distinct(found).map((one) => ({ code: one.code, path: groupedPath(one) }));
    for (const liveContent of ['', ...accepting.flatMap((live) => live.content ?? [])]) {
      for (const group of [{ code: '', path: '' }, ...groups]) {
        this.#ledger.rejections.add({ stream, content, liveContent, ...group, count: 1 });
      }
    }
  }
}
