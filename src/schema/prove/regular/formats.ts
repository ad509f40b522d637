import { FORMATS } from '../../formats.ts';
import type { Bias } from '../../regex/state-graph.ts';
import { CALENDAR_DATE, HOUR } from '../../calendar.ts';

const ZONE = String.raw`(?:z|[+-]${HOUR}(?::?[0-5]\d)?)`;

/** Leap seconds depend on the zone, and enough nines round up to one. */
function time(bias: Bias, zone: string): string {
  const ordinary = String.raw`${HOUR}:[0-5]\d:[0-5]\d(?:\.\d+)?`;
  if (bias === 'narrower') return String.raw`(?!.{6}59\.9{14})${ordinary}${zone}`;
  const leap = String.raw`(?:[0-5]\d|60)(?:\.\d+)?`;
  return String.raw`(?:${ordinary}${zone}|23:59:${leap}${zone}|\d\d:\d\d:${leap}(?=[+-])${zone})`;
}

/** RFC 3986, except that something must follow the scheme and one slash may open the authority. */
function uri(): string {
  const character = (more: string): string => String.raw`(?:[\w.~!$&'()*+,;=${more}-]|%[\da-f]{2})`;
  const octet = String.raw`(?:25[0-5]|2[0-4]\d|[01]?\d\d?)`;
  const piece = String.raw`[\da-f]{1,4}`;
  const lastTwo = String.raw`(?:${piece}:${piece}|(?:${octet}\.){3}${octet})`;
  const pieces = (amount: number): string =>
    amount < 2 ? piece.repeat(amount) : `(?:${piece}:){${amount - 2}}${lastTwo}`;
  const shortened = [0, 1, 2, 3, 4, 5, 6, 7].map(
    (before) =>
      `${before === 0 ? '' : `(?:(?:${piece}:){0,${before - 1}}${piece})?`}::${pieces(7 - before)}`,
  );
  const future = String.raw`v[\da-f]+\.[\w.~!$&'()*+,;=:-]+`;
  const host = String.raw`(?:\[(?:${[pieces(8), ...shortened, future].join('|')})\]|${character('')}*)`;
  const authority = String.raw`(?:${character(':')}*@)?${host}(?::\d*)?(?:/${character(':@/')}*)?`;
  const path = `(?!//)${character(':@/')}+`;
  const trailer = character(':@/?');
  return String.raw`[a-z][a-z\d+.-]*:(?://?${authority}|${path})(?:\?${trailer}*)?(?:#${trailer}*)?`;
}

const LINE_BREAK = String.raw`[\n\r\u2028\u2029]`;
const BASE64 = String.raw`(?:[a-z\d+/]{4})*(?:[a-z\d+/]{2}==|[a-z\d+/]{3}=)?`;

/** The formats that are defined by a function, as expressions for the whole string, in any case. */
const MODELS = new Map<string, (bias: Bias) => string>([
  ['date', () => CALENDAR_DATE],
  ['time', (bias) => time(bias, ZONE)],
  ['iso-time', (bias) => time(bias, `${ZONE}?`)],
  ['date-time', (bias) => String.raw`${CALENDAR_DATE}[t\s]${time(bias, ZONE)}`],
  ['iso-date-time', (bias) => String.raw`${CALENDAR_DATE}[t\s]${time(bias, `${ZONE}?`)}`],
  ['uri', uri],
  // The validator is content with one line of base64.
  ['byte', () => `(?:[^]*${LINE_BREAK})?${BASE64}(?:${LINE_BREAK}[^]*)?`],
  ['regex', (bias) => (bias === 'wider' ? '[^]*' : String.raw`[^\\()[*+?{]*`)],
]);

/** A format as an expression. Where none is exact, it errs as `bias` says. */
export function formatExpression(name: string, bias: Bias): { source: string; flags: string } {
  const exact = FORMATS.get(name)?.expression;
  if (exact) return { source: exact.source, flags: exact.flags };
  const model = MODELS.get(name)?.(bias) ?? (bias === 'wider' ? '[^]*' : '[]');
  return { source: `^(?:${model})$`, flags: 'i' };
}

const MOMENTS = ['Z', '+01:00', '.123Z', '.123456Z', ''].map((ending) => `09:30:00${ending}`);
const DATE_TIMES = MOMENTS.map((moment) => `2027-01-31T${moment}`);
const ADDRESSES = ['https://example.com/path', 'http://example.com/path', 'ftp://example.com/path'];
const UUIDS = ['4e9b-8c55', '7e9b-8c55', '1e9b-8c55', '0e9b-0c55'].map(
  (middle) => `3f2b8c1e-7a4d-${middle}-0d1e2f3a4b5c`,
);

/** Everyday values of each format, the most usual first. */
export const FORMAT_SAMPLES = new Map<string, readonly string[]>([
  ['date', ['2027-01-31']],
  ['time', MOMENTS],
  ['iso-time', MOMENTS],
  ['date-time', DATE_TIMES],
  ['iso-date-time', DATE_TIMES],
  ['duration', ['PT30M', 'P1D']],
  ['uri', ADDRESSES],
  ['url', ADDRESSES],
  ['uri-reference', [...ADDRESSES, '/path']],
  ['uri-template', ['https://example.com/{id}']],
  ['email', ['name@example.com', 'name@example.org', 'first=last@example.com']],
  ['hostname', ['example.com']],
  ['ipv4', ['192.0.2.1']],
  ['ipv6', ['2001:db8::1']],
  ['uuid', UUIDS],
  ['json-pointer', ['/path']],
  ['byte', ['dGV4dA==']],
]);
