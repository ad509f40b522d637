import { describe, expect, test } from 'vitest';
import { findSensitive } from '../../../src/traffic/masking/sensitive-text.ts';
import { BARE, ENCLOSED, HARMLESS, KEYED } from '../../support/sensitive-spellings.ts';

const found = (text: string): string[] =>
  findSensitive(text).map(({ start, end, kind }) => `${kind} ${text.slice(start, end)}`);

const quoted = (text: string): string => `Sent ${JSON.stringify({ text: `Hello\n${text}\n` })}`;

function expectExactly(spelling: string, secrets: string[]): void {
  for (const secret of secrets) {
    const text = spelling.replace('§', () => secret);
    for (const around of [
      text,
      `Hello\r\n${text.replaceAll('\n', '\r\n')}\r\n`,
      quoted(text),
      quoted(quoted(text)),
    ])
      expect(found(around), around).toEqual([`secret ${secret}`]);
  }
}

describe('a secret is found, and nothing beside it,', () => {
  test.each(ENCLOSED)('in %j', (spelling) => {
    expectExactly(spelling, ['hunter2', 'swordfish', 'blue horse & 7 staples', 'p@ss;w0rd,#(x']);
  });

  test.each(BARE)('in %j', (spelling) => {
    expectExactly(spelling, ['hunter2', 'Tr0ub4dor&3', 'p@ss/w0rd#1!', '$ecr3t(Pw', 'Xk9=mQ2?vL']);
  });

  test.each(KEYED)('in %j', (spelling) => {
    expectExactly(spelling, ['9f8b7c6d5e4f3a2b1c0d9e8f7a6b5c4d', 'Zq7Lm2Xv9Rt4Kp8Wn3Bc6Hd1']);
  });
});

test.each([
  ['my password is swordfish', 'swordfish'],
  ['My password is swordfish and my name is Ann.', 'swordfish'],
  ['My passphrase is correct horse battery staple.', 'correct horse battery staple'],
  ['password: open the pod bay doors\nport: 1', 'open the pod bay doors'],
  ['DB_PASSWORD=blue horse 42\nPORT=1', 'blue horse 42'],
  ['Server=db;Password=blue horse;Port=1', 'blue horse'],
  ['secret: patience', 'patience'],
  ['password: |\n  first line\n  second line\nport: 1', 'first line\n  second line'],
  ['password=123456&user=ann', '123456'],
  ['{"token":"cut off', 'cut off'],
  [String.raw`{\"secret\":\"a\\\"b\"}`, String.raw`a\\\"b`],
  ['Cookie: theme=dark; sid=abc', 'theme=dark; sid=abc'],
  ['Basic YXBwOmh1bnRlcjI=', 'YXBwOmh1bnRlcjI='],
  ['https://hooks.slack.com/services/T0/B0/abc', 'T0/B0/abc'],
  ['My PIN is 4821.', '4821'],
  ['Your verification code is 482 913', '482 913'],
  ['CVV 123', '123'],
])('the secret in %j is %j', (text, secret) => {
  expect(found(text)).toEqual([`secret ${secret}`]);
});

// Put together here, so that no scanner takes this file for a leak.
const random = (length: number): string => 'Zq7Lm2Xv9'.repeat(20).slice(0, length);
const hex = (length: number): string => '9f8b7c6d5e'.repeat(20).slice(0, length);

test.each([
  `pplx-${random(48)}`,
  `tvly-${random(32)}`,
  `tvly-dev-${random(32)}`,
  `lsv2_pt_${hex(32)}_${hex(10)}`,
  `pcsk_${random(6)}_${random(63)}`,
  `r8_${random(37)}`,
  `SG.${random(22)}.${random(43)}`,
  `sk-proj-${random(60)}`,
  `sk-or-v1-${hex(64)}`,
  `gsk_${random(52)}`,
  `nvapi-${random(64)}`,
  `fc-${hex(32)}`,
  `dapi${hex(32)}`,
  `SK${hex(32)}`,
  `GOCSPX-${random(28)}`,
  `ya29.${random(60)}`,
  `shpat_${hex(32)}`,
  `ntn_${random(46)}`,
  `pat${random(14)}.${hex(64)}`,
  `hvs.${random(90)}`,
  `123456789:AA${random(33)}`,
  `abc8Q~${random(34)}`,
  `${hex(32)}-us14`,
  `MTI${random(23)}.${random(6)}.${random(38)}`,
  `eyJhbGciOiJIUzI1NiJ9.e30.${random(43)}`,
  `-----BEGIN OPENSSH PRIVATE KEY-----\n${random(64)}\n-----END OPENSSH PRIVATE KEY-----`,
])('%j is known by its shape', (key) => {
  for (const text of [key, `Try ${key}.`, `(${key})`, `a\\n${key}\\n`, `\u001b[32m${key}\u001b[0m`])
    expect(found(text), text).toEqual([`secret ${key}`]);
});

describe('personal data', () => {
  test.each(
    Object.entries({
      card: '4111111111111111|4111 1111 1111 1111|5555-5555-5555-4444|3782 822463 10005|378282246310005|2223003122003222|6011111111111117|3056 930902 5904',
      iban: 'DE89370400440532013000|DE89 3704 0044 0532 0130 00|GB82 WEST 1234 5698 7654 32|FR14 2004 1010 0505 0001 3M02 606|nl91abna0417164300|BE68 5390 0754 7034',
      ssn: '123-45-6789|536 22 8741',
      email:
        "ann@example.com|ann.o'neil+shop@mail.example.co.uk|jörg@müller.de|ann%40example.com|a@163.com",
      phone:
        '+14155552671|+1 (415) 555-2671|+44 (0)20 7946 0958|+33 6 12 34 56 78|+49 30 901820|+91 98765 43210|(415) 555-2671|415-555-2671|415.555.2671|415 555 2671|1-800-555-0199|020 7946 0958|07700 900123|06 12 34 56 78|030/12345678|(02) 9876 5432|090-1234-5678|(11) 91234-5678|0044 20 7946 0958',
    }).flatMap(([kind, values]) => values.split('|').map((value) => [kind, value])),
  )('%s %s needs no label', (kind, value) => {
    for (const text of [
      value,
      `It is ${value}.`,
      `(${value}) and more`,
      quoted(value),
      `a,${value},b`,
    ])
      expect(found(text), text).toEqual([`${kind} ${value}`]);
  });

  test.each([
    ['My phone number is 4155552671.', 'phone 4155552671'],
    ['Call me at 555-2671', 'phone 555-2671'],
    ['{"homePhone": 4155552671}', 'phone 4155552671'],
    ['name,mobile\nAnn,4155552671', 'phone 4155552671'],
    ['SSN: 123456789', 'ssn 123456789'],
    ['card 4222222222222', 'card 4222222222222'],
    ['4111 1111 1111 1111 12/27', 'card 4111 1111 1111 1111'],
    ['Pay for the order with 4111111111111111', 'card 4111111111111111'],
    ['https://example.test/?to=ann@example.com', 'email ann@example.com'],
  ])('in %j is %s', (text, expected) => {
    expect(found(text)).toEqual([expected]);
  });
});

test.each(HARMLESS)('nothing is found in %j', (text) => {
  expect(found(text)).toEqual([]);
  expect(found(quoted(text))).toEqual([]);
});

test('a private key is found although its first line was cut off', () => {
  const tail = `${random(64)}\n${random(20)}==\n-----END PRIVATE KEY-----`;
  expect(found(`…${tail}`)).toEqual([`secret ${tail}`]);
});

// Quadratic work on these would outlast the test's time limit, and a deep pattern would throw.
describe('hostile text is searched in linear time:', () => {
  const LAST = '\n\n\nann@example.com';

  test.each([
    '1 ',
    'a@',
    '://a:',
    'eyJ-',
    'WEATHER_KEY=',
    'token=${',
    '<password>',
    'password: |\n ',
    'password,x\r\n',
    '| User | Password |\n| --- | --- |\n| ann | ',
    '+--+\n| password |\n',
    '<tr><th>Password</th>',
    "insert into a (password) values ('",
    'mysql -p',
    'db \\\n  -p',
    `ssh${' -a'.repeat(30)} x y ann@example.com `,
    'token="Bearer , ',
  ])('a run of %j', (piece) => {
    const text = piece.repeat(3e5 / piece.length) + LAST;
    expect(findSensitive(text).at(-1)?.end).toBe(text.length);
  });

  test.each(['sk-A', 'password=', 'password="', 'Bearer 1', 'eyJ12345678.ab.', 'My key is a1'])(
    'megabytes after %j',
    (start) => {
      const text = start + 'a'.repeat(2e7);
      expect(findSensitive(text)).toMatchObject([{ kind: 'secret', end: text.length }]);
    },
  );
});
