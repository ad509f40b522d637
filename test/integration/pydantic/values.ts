const words = (text: string): string[] => text.trim().split(/\s+/);

const NUMBERS = [
  0, 1, 2, -1, 5, 10, 11, 100, 0.1, 0.3, 0.5, 1.5, 19.99, 99.9, 0.001, 1e-7, 0.3000000001,
  0.30000001,
];
const TIMESTAMPS = [
  86399, 86399.9999999, 86400, 1709200800, 1709200799, 2e10, 25920000000, 253402300799000,
  253402300800000, -62135596801000, 86399999999999,
];
const NUMERALS = [
  ...words(`0 1 2 -1 +1 5 10 11 100 01 -01 00 -0 0_1 0__1 0_ 0-1 0+1 0_-1 0-0 0-01 +0-1 -0-1 1_0 1__0 _1 1_ -_1 +-1 1. 1.0 1.00 1._0 1_.0
    .0 .5 0. 0.0 0.00 0.5 0.10 0.50 0.001 10.10 99.9 19.99 19.990 1e1 1e3 1E+2 1e-2 0e5 1e400 1.5e3 1e99999999999999999999 inf -Infinity nan i_nf
    0x1 ٣ 1,5 - 86400 86400.0 -86400 1709200800 12345678901234567890123 true FALSE yEs off t`),
  ' 1 ',
  '\u00a01',
  '\ufeff1',
  '\x1c1',
  ' 1_0 ',
  '1 0',
  ' true',
];
const CLOCKS = [
  ...words(`10:00 09:59:59 10:00:00 10:00:00z 10:00:00Z 10:00Z 10 24:00:00 23:59:60 10:00:00. 10:00:00,5 10:00:00.1234567891 10:00:00+01 10:00:00+0100
    10:30:00+01:00 09:30:00-01:00 10:00:00+23:59 10:00:00+24:00 10:00:00+01:60 10:00:00−01:00 10:00.5 00:00 00:00:00+01:00 00:00:00.0000001 00:00:00.000001`),
];
const DATES = [
  ...words(
    '2024-02-29 2023-02-29 2023-12-31 1900-02-29 2000-02-29 0000-01-01 0001-01-01 2999-04-31 2999-04-30 2024-1-1 2024-02-29t10:00 2024-02-29_10:00',
  ),
  '2024-02-29 10:00:00',
  ...CLOCKS.map((clock) => `2024-02-29T${clock}`),
];
const DURATIONS = [
  ...words(`P PT P1D p1d -P1D +P1D P1DT PT0S PT1.5S PT1,5S PT1.S PT.5S P1.5DT1H P1.5D P1D1Y P1W1D P1Y2M3DT4H5M6S PT1S1H P1H PT1D PT1HT1M P1 PT24H PT86400.000001S
    P999999999D P1000000000D PT4294967295S PT4294967296S PT1193047H 1:00:00 100:00:00 1:0:0 1:00 :00:00 001:00 -10:00:00 1d 1d10:00 1d1:00 2400000001:00:00`),
  '1 day',
  '1 DAYS',
  '1 da',
  '1 day, 10:00:00',
  '1 day, 1:00:00',
  '1 day, 25:00:00',
  '-1 day, 23:00:00',
  '1  d',
];
const UUID = '123e4567-e89b-42d3-a456-426614174000';
const UUIDS = [
  UUID,
  UUID.toUpperCase(),
  UUID.replaceAll('-', ''),
  `{${UUID}}`,
  `urn:uuid:${UUID}`,
  `URN:UUID:${UUID}`,
  UUID.replace('-a', '-0'),
  UUID.replace('-42', '-12'),
  ` ${UUID}`,
];
const ADDRESSES = [
  ...words(`https://example.com/?a[]=1 http://example.com HTTP://EXAMPLE.COM:80/a/../b https://müller.de/ü http://localhost:8080 http://[::1]/ http://[::1 http://1.2.3.4.5
    http://example.com:99999 http:// http:example.com https://user:pw@host/#a|b http://a_b.c http://a%20b.c http://xn--a.com example.com //example.com ftp://example.com wss://example.com
    file:///tmp/a mailto:a@b.c data:text/plain,hi redis://cache:6379/0 redis:/0 postgres://u:p@a:1,b:2/db 1.2.3.4 01.2.3.4 256.1.1.1 ::1
    name@example.com first.last+tag@mail.example.org name@example a..b@example.com name@example.test name@xn--a.com name@-a.com müller@example.de @example.com`),
  ' https://example.com/a b',
  `https://example.com/${'a'.repeat(2064)}`,
  `https://example.com/${'ü'.repeat(1100)}`,
  'Name <name@example.com>',
];
const TEXTS = [
  ...words(
    'text TEXT Text red a aa x Müller müller ſK İ _ a-b 😀😀😀 😀😀😀😀😀 dGV4dA== [1] 1/2 1KB',
  ),
  '',
  ' ',
  ' text ',
  'text\n',
  'a\nb',
  'a\rb',
  'a b',
  '\u2028',
];
const LISTS = [
  [],
  [1],
  ['1'],
  [1, 1],
  [1, '1'],
  [1, 2],
  [1, 2, 2],
  [1, 2, 3],
  [1, 'a'],
  [1, 'a', 2],
  ['a'],
  [null],
  [[1]],
  [{}],
];
const OBJECTS = [
  {},
  { a: 1 },
  { a: 2 },
  { a: '1' },
  { a: true },
  { a: 'x' },
  { a: null },
  { b: 1 },
  { b: 'x' },
  { b: 'xy' },
  { b: [1, 2] },
  { b: [1, 'x'] },
  { b: [1] },
  { a: 1, b: 'x' },
  { a: 'x', b: 1 },
  { a: 1, b: 2 },
  { a: 1, next: { a: 2 } },
  { a: 1, next: { a: 'x' } },
  { a: 1, next: null },
  { 1: 1 },
  { red: 1 },
  { kind: 'cat' },
  { kind: 'cat', a: 'x' },
  { kind: 'puppy' },
  { kind: 'fish' },
  { kind: null },
  { myKind: 'cat' },
  { my_kind: 'dog' },
  { myKind: 1 },
  { my_kind: 1 },
  { myKind: 'cat', my_kind: 1 },
  { myKind: 1, my_kind: 'cat' },
  { myKind: 'cat', my_kind: 'dog' },
  { myKind: 'cat', my_kind: 'cat' },
  { c: 1 },
  { a: 1, c: 1 },
  { a: 1, c: 'x' },
  { true: 1 },
  { '2024-02-29': 1 },
  { '2024-02-29T00:00:00': 1 },
  { 1: 1, red: 'x' },
  { a: 1, undeclared: '\ud83d' },
];
/** JavaScript has no value that it would write like this. */
const SPELLINGS =
  words(String.raw`1.0 10.0 1e1 1.10 0.10 -0 -0.0 4294967295.0 9007199254740992 9007199254740993 9007199254740994
  12345678901234567890125 [1.0] {"a":1.0} "\ud83d" "\ud83d\ude00" {"\ude00":1}`);

/** As JSON. Each is tried in every kind of field. */
export const VALUES: string[] = [
  null,
  true,
  false,
  NUMBERS,
  TIMESTAMPS,
  NUMERALS,
  CLOCKS,
  DATES,
  DURATIONS,
  UUIDS,
  ADDRESSES,
  TEXTS,
  LISTS,
  OBJECTS,
]
  .flat()
  .map((value) => JSON.stringify(value))
  .concat(SPELLINGS);
