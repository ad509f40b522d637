import { once } from '../../support/eventually.ts';
import { HTML_COLUMNS } from './sensitive/html-columns.ts';
import { KEY_SHAPES } from './sensitive/key-shapes.ts';
import { LABELLED_SECRETS } from './sensitive/labelled-secrets.ts';
import { PERSONAL_DATA } from './sensitive/personal-data.ts';
import { PLACED_SECRETS } from './sensitive/placed-secrets.ts';
import { matchAt, type DetectionRule, type SensitiveSpan } from './sensitive/rule.ts';
import { SignIndex } from './sensitive/sign-index.ts';
import { SQL_INSERTS } from './sensitive/sql-inserts.ts';
import { TABLE_COLUMNS } from './sensitive/table-columns.ts';

export type { SensitiveKind, SensitiveSpan } from './sensitive/rule.ts';

const indexedRules = once(
  () =>
    new SignIndex<DetectionRule>([
      ...KEY_SHAPES,
      ...LABELLED_SECRETS,
      ...PLACED_SECRETS,
      ...PERSONAL_DATA,
      TABLE_COLUMNS,
      HTML_COLUMNS,
      SQL_INSERTS,
    ]),
);

/** A label this near to the end of a span may have its own value beyond the span. */
const LONGEST_LABEL = 24;

const ESCAPE = '\u001b';
const ESCAPED_SPACE = new RegExp(
  String.raw`\\{1,4}(?:r\\{1,4}n|[nrt])|(?:${ESCAPE}|\\{1,4}u001[bB])\[[\d;]{0,12}m`,
  'g',
);

/**
 * Lets the rules see the lines of a text that is quoted in JSON, and look past a terminal's colour
 * codes. Every index stays as it is.
 */
function withEscapedSpace(text: string): string {
  if (!text.includes('\\') && !text.includes(ESCAPE)) return text;
  return text.replace(ESCAPED_SPACE, (escape) =>
    /[nr]$/.test(escape) ? '\n'.padStart(escape.length, '\r') : ' '.repeat(escape.length),
  );
}

function withoutOverlaps(spans: SensitiveSpan[]): SensitiveSpan[] {
  const merged: SensitiveSpan[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const last = merged.at(-1);
    if (last === undefined || span.start >= last.end) merged.push(span);
    else {
      last.end = Math.max(last.end, span.end);
      if (span.kind === 'secret') last.kind = 'secret';
    }
  }
  return merged;
}

/** The secrets and the personal data in a text, in order and without overlaps. */
export function findSensitive(original: string): SensitiveSpan[] {
  const text = withEscapedSpace(original);
  const spans: SensitiveSpan[] = [];
  let furthest: SensitiveSpan | undefined;
  const rules = indexedRules();
  for (let at = rules.nextSign(text, 0); at >= 0; at = rules.nextSign(text, at + 1)) {
    for (const rule of rules.at(text, at)) {
      const match = matchAt(rule.pattern, text, at);
      if (match === null) continue;
      for (const span of rule.read(match)) {
        spans.push(span);
        if (furthest === undefined || span.end > furthest.end) furthest = span;
      }
    }
    if (furthest && at >= furthest.start) at = Math.max(at, furthest.end - LONGEST_LABEL);
  }
  return spans.length > 1 ? withoutOverlaps(spans) : spans;
}

export const holdsSecret = (text: string): boolean =>
  findSensitive(text).some(({ kind }) => kind === 'secret');

/** `text` with what `replace` gives for each of the spans, which are in order. */
export function replaceSpans(
  text: string,
  spans: readonly SensitiveSpan[],
  replace: (sensitive: string) => string,
): string {
  let [result, done] = ['', 0];
  for (const { start, end } of spans) {
    result += text.slice(done, start) + replace(text.slice(start, end));
    done = end;
  }
  return result + text.slice(done);
}
