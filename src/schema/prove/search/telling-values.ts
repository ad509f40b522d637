import type { Json } from '../../../support/json.ts';

const MAGNITUDES = [1, 5, 10, 18, 100, 1000, 1e6, 0, -1, 1.5];
const TEXTS = ['', ' ', '   ', ' text ', 'TEXT', 'true', '😀', '😀😀', 'text'.repeat(100)];
const YEARS = [2027, 2020, 2035, 1990, 2100];

/** Values on which coercions, normalisers and coded formats tend to turn, one way or the other. */
export const TELLING_VALUES: readonly Json[] = [
  ...MAGNITUDES,
  1e300,
  ...MAGNITUDES.map(String),
  ...YEARS.map((year) => `${year}-01-31T09:30:00.000Z`),
  ...TEXTS,
  'https://example.com/path',
  'https://example.com:99999/path',
  'mailto:name@example.com',
  '2001:db8::1',
  '2001:db8::/32',
  'eyJhbGciOiJIUzI1NiJ9.e30.c2lnbmF0dXJl',
  '4111111111111111',
  'DE89370400440532013000',
  [],
  ['text', 'text'],
  {},
  { toString: 'text' },
];
