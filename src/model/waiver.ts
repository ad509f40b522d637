import type { Finding } from './finding.ts';
import { parseTime } from '../support/time.ts';
import { matchesPointer } from '../support/pointer.ts';
import { nearest } from '../support/resemblance.ts';
import type { Route } from './route.ts';

/** Accepts one known finding on one route until a date. */
export interface Waiver extends Route {
  code: string;
  /** A JSON Pointer, in which `*` stands for any one key or index. */
  path: string;
  reason: string;
  /** The last day on which it holds, as YYYY-MM-DD in UTC. */
  expires: string;
}

const NAMES = ['from', 'to', 'type', 'code', 'path'] as const;

type WaiverSubject = Pick<Waiver, (typeof NAMES)[number]>;

export const dayOf = (time: number | Date): string => new Date(time).toISOString().slice(0, 10);

/** The day as YYYY-MM-DD, from any spelling that leaves no doubt about it. */
export function parseDay(written: unknown): string | undefined {
  const text = String(written).replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3');
  const [, first, second, year] = /^(\d\d?)[-/.](\d\d?)[-/.](\d{4})$/.exec(text) ?? [];
  const readings = year ? [`${year}-${first}-${second}`, `${year}-${second}-${first}`] : [text];
  const [time, ...others] = new Set(readings.map(parseTime).filter((each) => each !== undefined));
  return time === undefined || others.length > 0 ? undefined : dayOf(time);
}

function fits(waiver: Waiver, subject: WaiverSubject, name: keyof WaiverSubject): boolean {
  if (name === 'path') return matchesPointer(waiver.path, subject.path);
  // A number where a string belongs is one fault, which has a code of its own when it is very large.
  if (name === 'code' && waiver.code === 'wrong-type' && subject.code === 'unsafe-integer')
    return true;
  return waiver[name] === subject[name];
}

const differences = (waiver: Waiver, subject: WaiverSubject): (keyof WaiverSubject)[] =>
  NAMES.filter((name) => !fits(waiver, subject, name));

/** Why a waiver that was probably meant for this finding does not fit it. */
function slipIn(waiver: Waiver, subject: WaiverSubject): string | undefined {
  const [name, ...others] = differences(waiver, subject);
  if (name === 'from' && others.length === 1) {
    const isSwapped = waiver.from === subject.to && waiver.to === subject.from;
    return isSwapped ? 'A waiver would fit with its from and to swapped.' : undefined;
  }
  if (!name || others.length > 0 || nearest(waiver[name], [subject[name]]) === undefined)
    return undefined;
  return `A waiver would fit but for its ${name}, ${waiver[name]}.`;
}

function withRemark<Found extends Finding>(finding: Found, remark: string | undefined): Found {
  if (!remark || finding.fix.includes(remark)) return finding;
  return { ...finding, fix: `${finding.fix} ${remark}` };
}

/**
 * Turns a waived error into a warning that says so. A waiver that has expired or is misspelt leaves
 * the error standing, and the fix says why. The findings behind a waived one come forward.
 */
export function applyWaivers<Found extends Finding>(
  findings: readonly Found[],
  { from, to, type }: Route,
  waivers: readonly Waiver[],
  now: Date = new Date(),
): Found[] {
  return findings.flatMap((finding): Found | Found[] => {
    const { code, path, standsFor = path, behind } = finding;
    const subject = { from, to, type, code, path };
    let remark: string | undefined;
    for (const waiver of waivers) {
      if (differences(waiver, subject).length > 0) {
        if (finding.severity === 'error') remark ??= slipIn(waiver, subject);
        continue;
      }
      if (!matchesPointer(waiver.path, standsFor)) {
        remark = `Its waiver names one of many places that can break: write its path as ${standsFor}.`;
        continue;
      }
      const expires = parseDay(waiver.expires);
      if (expires && expires >= dayOf(now)) {
        const waived: Found = {
          ...finding,
          severity: 'warning',
          waived: { reason: waiver.reason, expires },
        };
        if (!behind) return waived;
        delete waived.behind;
        return [waived, ...applyWaivers(behind as Found[], { from, to, type }, waivers, now)];
      }
      remark = expires
        ? `Its waiver expired on ${expires}.`
        : 'Its waiver needs a date as YYYY-MM-DD in expires.';
    }
    return withRemark(finding, remark);
  });
}
