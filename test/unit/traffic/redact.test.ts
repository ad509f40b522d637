import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { LineBuffer } from '../../../src/traffic/sinks/line-buffer.ts';
import { createRedactor } from '../../../src/traffic/masking/redact.ts';

const redact = createRedactor({ maskKey: 'a key for these tests' });
const ROUTE = { time: '2027-01-01T00:00:00.000Z', from: 'a', to: 'b', type: 't' };

function fail(cause) {
  throw cause;
}

function lineOf(body, redactor = redact) {
  const buffer = new LineBuffer(redactor);
  buffer.add({ ...ROUTE, body }, Infinity);
  return buffer.take(Infinity, fail).bytes.toString();
}

// Put together here, so that no scanner takes this file for a leak.
const TAIL = 'Zq7'.repeat(12);
const SHAPED = [
  ...[
    'sk-',
    'sk-ant-api03-',
    'sk_live_',
    'ghp_',
    'github_pat_',
    'glpat-',
    'xoxb-',
    'AIza',
    'hf_',
  ].map((start) => start + TAIL),
  `AKIA${'Z7'.repeat(8)}`,
  `eyJhbGciOiJIUzI1NiJ9.e30.${TAIL}`,
  `-----BEGIN RSA PRIVATE KEY-----\n${TAIL}\n-----END RSA PRIVATE KEY-----`,
];
const LABELLED = [
  'Bearer hunter2',
  'Authorization: Token hunter2',
  'Cookie: theme=dark; sid=hunter2',
  'postgres://app:hunter2@db/app',
  'redis://:hunter2@cache',
  'amqp://app:p@hunter2@queue',
  'https://example.test/?page=2&access_token=hunter2&x=1',
  'https://example.test/?key=hunter2',
  'https://example.test/?X-Amz-Signature=hunter2',
  'DB_PASSWORD=hunter2\nPORT=1',
  'Server=db;Password=hunter2;',
  'password = "my hunter2"',
  'password    = hunter2',
  "{'api_key': 'hunter2'}",
  'mysql --password hunter2',
  'curl -u app:hunter2 https://example.test',
  '<a><wsse:Password>hunter2</wsse:Password></a>',
  'https://hooks.slack.com/services/T0/B0/hunter2',
  'Sent {"apiKey": "hunter2"} today',
  String.raw`Sent {"text":"{\"secret\":\"a\\\"hunter2\"}"}`,
  '{"credentials":{"user":"hunter2"}}',
  '{"token":"hunter2',
];

describe('credentials', () => {
  test.each([
    ...'password Passwd pwd pass db_pass secret client_secret token accessToken refresh-token'.split(
      ' ',
    ),
    ...'apiKey API_KEY x-api-key apikey secretAccessKey privateKey Authorization auth jwt'.split(
      ' ',
    ),
    ...'Cookie set-cookie credentials passwordHash password2 accessTokens secret_key_base'.split(
      ' ',
    ),
    ...'OPENAI_KEY licenseKey serviceRoleKey dbPass bearer otp totp cvv passwordPlain'.split(' '),
  ])('go by the name %s', (key) => {
    expect(JSON.parse(lineOf({ list: [{ [key]: 'hunter2', id: 1 }] }))).toMatchObject({
      body: { list: [{ [key]: expect.stringMatching(/^(?!hunter2)[a-z]{6}\d$/), id: 1 }] },
      redacted: [`/list/0/${key}`],
    });
  });

  test.each(SHAPED)('go by their look: %j', (secret) => {
    for (const text of [secret, `use\n${secret} now`, `cut: ${JSON.stringify([`\n${secret}`])}`]) {
      const line = lineOf({ text });
      expect(line).not.toMatch(/Zq7|Z7Z7/);
      expect(JSON.parse(line).redacted).toEqual(['/text']);
    }
  });

  test.each(LABELLED)('go from the text %j', (text) => {
    const line = lineOf({ text });
    expect(line).not.toContain('hunter2');
    expect(JSON.parse(line).redacted).toEqual(['/text']);
  });

  test.each([
    [{ headers: [{ name: 'Authorization', value: 'hunter2' }] }, '/headers/0/value'],
    [{ headers: [['x-api-key', 'hunter2']] }, '/headers/0/1'],
    [{ args: ['run', '--token', 'hunter2'] }, '/args/2'],
    [{ 'a/b': { password: 1234, credentials: false } }, '/a~1b/password'],
    [JSON.parse('{"__proto__":{"secret":"hunter2"}}'), '/__proto__/secret'],
    [`Basic ${btoa('app:hunter2')}`, ''],
  ])('go from %j', (body, path) => {
    const line = lineOf(body);
    expect(line).not.toMatch(/hunter2|1234|Zq7|YXBw/);
    expect(JSON.parse(line).redacted).toEqual([path]);
  });

  test('go from a key, and from the pointers that lead through it', () => {
    const line = lineOf({ owners: { [SHAPED[0]]: { token: 'hunter2' } } });
    expect(line).not.toMatch(/hunter2|Zq7/);
    const { body, redacted, masked } = JSON.parse(line);
    const place = `/owners/${Object.keys(body.owners)[0]}`;
    expect(redacted).toEqual([place, `${place}/token`]);
    expect(masked).toEqual([`${place}~`, `${place}/token`]);
  });

  test('leave the rest of a text, and the body that was given', () => {
    const body = { url: 'https://u:pw@example.test/a?token=abc&page=2', json: '{"pwd":"x","n":1}' };
    const before = structuredClone(body);
    expect(redact(body).body).toEqual({
      url: expect.stringMatching(/^https:..u:(?!pw)\w\w@example.test.a.token=(?!abc)\w{3}&page=2$/),
      json: expect.stringMatching(/^{"pwd":"[^x]","n":1}$/),
    });
    expect(body).toEqual(before);
  });

  test('are not seen in ordinary data', () => {
    const body = {
      maxTokens: 100,
      max_tokens: '100',
      tokens: ['a'],
      tokenCount: 3,
      token_type: 'bearer',
      nextPageToken: 'abc',
      costPerToken: 0.1,
      author: 'Ann',
      key: 'user:1',
      sortKey: 'name',
      bypass: 'yes',
      passed: 'all',
      hasPassword: true,
      secret: null,
      sessionId: 's-1',
      fields: ['name', 'password', 'email'],
      prose:
        'The bearer of this Basic Subscription forgot the password. See task-management-overview-2027.',
      url: 'https://example.test:8443/@ann?q=1',
      remote: 'ssh://git@example.test/repo',
      json: '{ "maxTokens": 5, "id": 12345678901234567890 }',
    };
    expect(JSON.parse(lineOf(body))).toEqual({ ...ROUTE, body });
  });

  test.each([
    'eyJ',
    'eyJ-',
    '://a:',
    'token:"',
    'token=',
    'sk-',
    'Basic a',
    'bearer ',
    '\\',
    '--pwd ',
  ])('are searched for in linear time in a run of %j', (piece) => {
    // Quadratic work on two megabytes would outlast the test's time limit.
    const text = `token=x ${piece.repeat(2e6 / piece.length)}`;
    expect(redact(text).redacted).toEqual(['']);
  });
});

test('a value is known by its label in the spelling of AWS too', () => {
  const body = [
    { Name: 'DB_PASSWORD', Value: 'hunter2' },
    { Key: 'team', Value: 'billing' },
  ];
  expect(JSON.parse(lineOf(body)).redacted).toEqual(['/0/Value']);
});

test('a long text that outgrows the buffer is written whole', () => {
  const text = `${'\n'.repeat(300_000)}${'plain '.repeat(100_000)}`;
  expect(JSON.parse(lineOf(text)).body).toBe(text);
});

describe('further places', () => {
  test('are pointers with * or names, also inside JSON text', () => {
    const redactor = createRedactor({
      redact: ['/people/*/email', 'iban'],
      maskKey: 'a key for these tests',
    });
    const body = {
      people: [{ email: 'a', name: 'Ann' }],
      email: 'b',
      raw: '{"bank":{"iban":"c"}}',
    };
    expect(JSON.parse(lineOf(body, redactor))).toMatchObject({
      body: { people: [{ email: expect.stringMatching(/^[b-z]$/), name: 'Ann' }], email: 'b' },
      redacted: ['/people/0/email', '/raw'],
    });
  });

  test('can be kept', () => {
    const redactor = createRedactor({ keep: ['/swap'] });
    expect(redactor({ swap: { token: 'ether' }, token: 'x7Kq92mz' }).redacted).toEqual(['/token']);
  });

  test('in another notation are refused, since they would protect nothing', () => {
    expect(() => createRedactor({ redact: ['people[*].email'] })).toThrow('Write /people/*/email.');
  });
});

test('a line has the bytes of JSON.stringify and the redactor', () => {
  const piece = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 4 }),
    fc.constantFrom(
      '\ud800',
      '"',
      '\\',
      '\n',
      ' ',
      '=',
      ':',
      'token',
      'apiKey',
      'email',
      'value',
      'name',
      '{"email":1}',
    ),
    fc.constantFrom(...SHAPED, ...LABELLED),
    fc.nat(3).map((more) => `${'a long and plain text, '.repeat(3)}${' '.repeat(more)}`),
  );
  const text = fc.array(piece, { maxLength: 3 }).map((pieces) => pieces.join(''));
  const odd = fc.constantFrom(undefined, () => 1, new Map(), Object('x'), {
    toJSON: () => 'token=1',
  });
  const hidden = Object.defineProperty({ secretSauce: 1 }, 'toJSON', { value: () => 'hidden' });
  const values = [
    fc.constant(hidden),
    text,
    fc.double(),
    fc.boolean(),
    fc.constant(null),
    fc.date(),
    fc.uint8Array({ maxLength: 8 }),
    text.map((each) => Buffer.from(each)),
    odd,
  ];
  const body = fc.anything({
    key: fc.oneof(text, fc.constantFrom('email', 'name', 'token')),
    values,
    withNullPrototype: true,
    withSparseArray: true,
    maxKeys: 3,
  });
  const places = [
    {},
    { redact: ['email'] },
    { redact: ['/*/0'] },
    { keep: ['/name'] },
    { redact: ['/name/*', '/*/email'], keep: ['token'] },
  ];
  const redactors = places.map((options) => createRedactor(options));
  const buffers = redactors.map((redactor) => new LineBuffer(redactor));
  fc.assert(
    fc.property(body, fc.nat(4), (body, which) => {
      const message = { ...ROUTE, body, id: 'é', callId: 'c', side: 'sender', senderVersion: '1' };
      buffers[which].add(message, Infinity);
      const {
        body: clean,
        redacted,
        masked,
      } = redactors[which](JSON.parse(JSON.stringify(body) ?? 'null'));
      const line = { ...message, body: clean, ...(redacted.length > 0 && { redacted, masked }) };
      expect(buffers[which].take(Infinity, fail).bytes.toString()).toBe(
        `${JSON.stringify(line)}\n`,
      );
    }),
    { seed: 1, numRuns: 4000 },
  );
});

test.each(['name', '/env/*/name'])(
  'redacting %s, a label, still hides the credential beside it',
  (place) => {
    const body = { env: [{ name: 'DB_PASSWORD', value: 'hunter2' }] };
    expect(lineOf(body, createRedactor({ redact: [place] }))).not.toContain('hunter2');
  },
);
