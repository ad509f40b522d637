// oxlint-disable unicorn/no-thenable -- `then` is a kind of conversation rule.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { judgeConversations } from '../../../src/broker/server/decisions/conversations.ts';
import { judgeTraffic } from '../../../src/broker/server/decisions/observed.ts';
import { waiveOn } from '../../../src/broker/server/decisions/route-evidence.ts';
import { contract } from '../../../src/contracts/contract.ts';
import { checkConversations } from '../../../src/checks/conversation/check-conversations.ts';
import { LiveJudge } from '../../../src/checks/replay/conversations/live-judge.ts';
import { createEngine } from '../../../src/checks/replay/engine.ts';
import { toFilter } from '../../../src/checks/replay/filter.ts';
import type { ReplayJob } from '../../../src/checks/replay/job.ts';
import { replay, type ReplayOptions } from '../../../src/checks/replay/replay.ts';
import { renderPage } from '../../../src/checks/replay/report/html/page.ts';
import { scopeOf, toReport } from '../../../src/checks/replay/report/report.ts';
import { renderReport } from '../../../src/checks/replay/report/text.ts';
import { toSummaries } from '../../../src/checks/replay/summaries.ts';
import { tallyFiles } from '../../../src/checks/replay/tally-files.ts';
import { tallySource } from '../../../src/checks/replay/tally-source.ts';
import { mergeTallies } from '../../../src/checks/replay/tally/tally.ts';
import { TrafficWindows } from '../../../src/checks/replay/windows.ts';
import { createRecorder } from '../../../src/traffic/sinks/file-recorder.ts';
import { fileSource } from '../../../src/traffic/sources/file-source.ts';
import { folderWith } from '../../support/folder.ts';
import { Dice } from '../../support/random-schema.ts';

const START = Date.UTC(2027, 0);
const at = (seconds: number) => new Date(START + seconds * 1000).toISOString();
const jsonLines = (lines: object[]) => lines.map((line) => `${JSON.stringify(line)}\n`).join('');

function message(seconds: number, type: string, body: unknown, more = {}): any {
  const isBack = /\.(result|error)$|settled/.test(type);
  const [from, to] =
    type === 'user.message' ? ['user', 'desk'] : isBack ? ['shop', 'desk'] : ['desk', 'shop'];
  return { time: at(seconds), from, to, type, body, conversationId: 'c', ...more };
}

const RULES = [
  { each: 'refund', then: 'settled', by: '/id', within: '20s' },
  { each: 'cancel*', after: 'get.result', by: ['conversation', '/id'] },
  { each: 'refund', atMost: 1, by: '/id' },
  { each: ['get', 'cancel'], grounded: ['/id'] },
  { each: 'cancel', then: 'refund' },
];
const ECHO = {
  schema: { type: 'object', properties: { id: {} } },
  rules: [{ rule: 'self.id == request.id' }],
};

const jobWith = (more: Partial<ReplayJob> = {}): ReplayJob => ({
  expectations: [],
  published: [{ agent: 'desk', direction: 'accepts', type: 'get.result', ...ECHO }],
  filter: toFilter({}),
  conversations: RULES,
  ...more,
});

const countsOf = (groups: readonly any[]) => {
  const counts: Record<string, number> = {};
  for (const { code, type, count } of groups)
    counts[`${code} ${type}`] = (counts[`${code} ${type}`] ?? 0) + count;
  return counts;
};
const errorsOf = ({ groups }) => countsOf(groups.filter(({ severity }) => severity === 'error'));

describe('against a plain version that holds all messages', () => {
  function trafficOf(dice: Dice) {
    const id = () => dice.pick(['a1', 'B2', 'b2', 'c"3', 'é4', `x${dice.below(30)}`]);
    let calls = 0;
    const lines = Array.from({ length: 12 }, (_, n) => {
      let seconds = dice.below(100);
      const next = (type: string, body: unknown, more = {}) =>
        message((seconds += 1 + dice.below(9)) + n / 100, type, body, {
          conversationId: `c${n}`,
          ...more,
        });
      return dice.some(1, 8, () => {
        const [type, own] = [
          dice.pick(['user.message', 'get', 'get', 'cancel', 'refund', 'settled']),
          id(),
        ];
        if (type === 'user.message') return [next(type, { text: `It is ${own}.` })];
        if (type !== 'get') return [next(type, { id: own })];
        const callId = `k${calls++}`;
        const call = next(type, { id: own }, { callId });
        return dice.below(6)
          ? [call, next('get.result', { id: dice.below(5) ? own : id() }, { callId })]
          : [call];
      });
    }).flat(2);
    return lines.toSorted((a, b) => Date.parse(a.time) - Date.parse(b.time));
  }

  function plainly(lines: any[]) {
    const found = lines.flatMap((line, index) => {
      const { type, body, conversationId, callId, time, from } = line;
      const [before, after] = [lines.slice(0, index), lines.slice(index + 1)];
      const own = (others: any[]) =>
        others.filter((other) => other.conversationId === conversationId);
      const some = (others: any[], wanted: string) =>
        others.some((other) => other.type === wanted && other.body.id === body.id);
      const told = own(before).flatMap((other) =>
        other.to === from ? Object.entries(other.body).flat() : [],
      );
      const faults = {
        'never-followed':
          (type === 'refund' &&
            !some(
              after.filter((other) => Date.parse(other.time) - Date.parse(time) <= 20_000),
              'settled',
            )) ||
          (type === 'cancel' && !own(after).some((other) => other.type === 'refund')),
        'not-preceded': type === 'cancel' && !some(own(before), 'get.result'),
        'too-many': type === 'refund' && some(before, 'refund'),
        ungrounded:
          ['get', 'cancel'].includes(type) &&
          !told.some((text: any) => text.toLowerCase().includes(body.id.toLowerCase())),
        'unanswered-call': type === 'get' && !after.some((other) => other.callId === callId),
        'broken-rule':
          type === 'get.result' &&
          before.find((other) => other.callId === callId).body.id !== body.id,
      };
      return Object.keys(faults).flatMap((code) => (faults[code] ? { code, type, count: 1 } : []));
    });
    return countsOf(found);
  }

  /** Somewhat out of order, in three files, and sometimes as both ends recorded it. */
  function recordingOf(dice: Dice, lines: any[]) {
    const sides = dice.pick([[undefined], ['sender', 'receiver']]);
    const files: object[][] = [[], [], []];
    for (const line of lines) {
      for (const side of sides) {
        const file = dice.pick(files);
        file.splice(Math.max(0, file.length - dice.below(4)), 0, { ...line, side });
      }
    }
    return folderWith(Object.fromEntries(files.map((file, n) => [`${n}.jsonl`, jsonLines(file)])));
  }

  test.each([1, 2, 3, 4, 5, 6])(
    'threads, shards and a follower agree with it, seed %i',
    async (seed) => {
      const dice = new Dice(seed);
      const lines = trafficOf(dice);
      const folder = recordingOf(dice, lines);
      const expected = plainly(lines);
      const { 'broken-rule get.result': _, ...withoutContracts } = expected;
      expect(countsOf(checkConversations(lines, { rules: RULES }).findings)).toEqual(
        withoutContracts,
      );

      for (const isWhole of [true, false]) {
        const job = jobWith({ isWhole });
        const reportOf = (tally) => toReport(tally, scopeOf(job));
        const single = reportOf(await tallyFiles([folder], job, { threads: 1 }));
        if (isWhole) expect(countsOf(single.groups)).toEqual(expected);
        const count = 2 + dice.below(3);
        const shards = Array.from({ length: count }, (_each, n) =>
          tallyFiles([folder], job, { threads: 1, shard: { index: n + 1, count } }),
        );
        expect(reportOf(mergeTallies(await Promise.all(shards)))).toEqual(single);
        if (seed === 1 || (isWhole && seed === 2))
          expect(reportOf(await tallyFiles([folder], job, { threads: 2 }))).toEqual(single);
        for (const isFollowed of [false, true])
          expect(
            reportOf(await tallySource(fileSource([folder]), job, () => {}, { isFollowed })),
          ).toEqual(single);
      }
    },
  );
});

function replayOf(lines: object[], options: ReplayOptions = {}) {
  const folder = folderWith({
    'pacts/.keep': '',
    'schemas/desk/accepts/get.result.schema.json': {
      ...ECHO.schema,
      'x-agent-pact': { rules: ECHO.rules },
    },
    'traffic.jsonl': jsonLines(lines),
  });
  const [pacts, schemas] = [join(folder, 'pacts'), join(folder, 'schemas')];
  return replay(join(folder, 'traffic.jsonl'), {
    pacts,
    schemas,
    conversations: RULES,
    ...options,
  });
}

/** A conversation that meets all the rules. */
const sound = (n: number, start = 3 * n) =>
  [
    ['user.message', { text: `Cancel o${n}` }],
    ['user.message', { text: 'Please' }],
    ['get', { id: `o${n}` }, { callId: `k${n}` }],
    ['get.result', { id: `o${n}` }, { callId: `k${n}` }],
    ['cancel', { id: `o${n}` }],
    ['refund', { id: `o${n}` }],
    ['settled', { id: `o${n}` }],
  ].map(([type, body, more]: any, step) =>
    message(start + step, type, body, { conversationId: `c${n}`, ...more }),
  );

const SOUND = Array.from({ length: 12 }, (_, n) => sound(n))
  .flat()
  .toSorted((a, b) => Date.parse(a.time) - Date.parse(b.time));

describe('the edges of a recording', () => {
  test('raise no false alarm wherever it is cut, and what they cut off is counted', async () => {
    let cutOff = 0;
    for (let cut = 1; cut < 20; cut++) {
      const report = await replayOf(SOUND.slice(cut, -cut));
      expect([report.groups, report.outcome]).toEqual([[], 'holds']);
      cutOff += report.conversations!.cutOff;
    }
    expect(cutOff).toBeGreaterThan(20);
  });

  test.each([
    { type: 'cancel' },
    { type: 'get.result' },
    { from: 'desk' },
    { since: at(10), until: at(20) },
  ])('the filter %j hides nothing from a rule', async (filter) =>
    expect((await replayOf(SOUND, filter)).groups).toEqual([]),
  );

  test('a message that is missing is a finding, unless a recorder lost it', async () => {
    const lost = SOUND.find(({ type, body }) => type === 'settled' && body.id === 'o2');
    const rest = SOUND.filter((line) => line !== lost);
    expect(errorsOf(await replayOf(rest))).toEqual({ 'never-followed refund': 1 });
    const gap = { route: lost, count: 1, start: lost.time, end: lost.time, reason: 'full' };
    expect(await replayOf([...rest, { gap }])).toMatchObject({
      outcome: 'undecided',
      groups: [],
      conversations: { rules: { 0: { cutOff: 1 } } },
    });
  });

  test('sampling may have left out the conversation that holds what follows', async () => {
    const dir = folderWith();
    const recorder = createRecorder({ dir, sample: 0.5 });
    for (let n = 0; n < 40; n++) {
      recorder.record(message(n * 10, 'refund', { id: n }, { conversationId: `a${n}` }));
      recorder.record(message(n * 10 + 1, 'settled', { id: n }, { conversationId: `b${n}` }));
    }
    await recorder.close();
    const { groups, conversations } = toReport(await tallyFiles([dir], jobWith()));
    expect(groups).toEqual([]);
    expect(conversations!.rules.some(({ cutOff, holds }) => cutOff > 0 && holds > 0)).toBe(true);
  });

  test('a rule that could judge nothing is undecided, until the recording is said to be whole', async () => {
    const lines = [message(0, 'get', { id: 'o1' })];
    expect(renderReport(await replayOf(lines))).toMatch(/Undecided: .*give --whole/);
    expect(errorsOf(await replayOf(lines, { whole: true }))).toEqual({ 'ungrounded get': 1 });
  });
});

describe('a rule that reads the request', () => {
  test('is checked when only the contract has it, and not yet the published schema', async () => {
    const [request, response] = [z.object({ id: z.string() }), z.object({ id: z.string() })];
    const get = contract('get', { request, response }, { rules: ['self.id == request.id'] });
    const { schema } = get.response.accepted();
    const job = jobWith({
      published: [{ agent: 'desk', direction: 'accepts', type: 'get.result', schema }],
      conversations: [],
    });
    const lines = [
      message(0, 'get', { id: 'x' }, { callId: 'k' }),
      message(1, 'get.result', { id: 'y' }, { callId: 'k' }),
    ];
    const tally = await tallyFiles([folderWith({ 'a.jsonl': jsonLines(lines) })], job, {
      contracts: [get],
    });
    expect(errorsOf(toReport(tally))).toEqual({ 'broken-rule get.result': 1 });
  });

  test('finds a call that had no conversation yet, and is undecided for a reply without one', async () => {
    const call = message(15, 'get', { id: 'x' }, { callId: 'z', conversationId: undefined });
    const reply = message(16, 'get.result', { id: 'y' }, { callId: 'z', conversationId: 'c4' });
    expect(errorsOf(await replayOf([...SOUND, call, reply]))).toEqual({
      'broken-rule get.result': 1,
    });
    expect(await replayOf([...SOUND, reply])).toMatchObject({
      outcome: 'undecided',
      messages: SOUND.length + 1,
      groups: [{ code: 'unpaired-reply', count: 1 }],
      conversations: { replies: { paired: 12, unpaired: 1 } },
    });
  });
});

describe('with no rule', () => {
  const warnings = (lines: any[]) => countsOf(checkConversations(lines).findings);
  const call = (seconds: number, callId: string, answer: string, body: object = { a: 1, b: 2 }) => [
    message(seconds, 'pay', body, { callId }),
    message(seconds + 1, `pay.${answer}`, {}, { callId }),
  ];

  test('a call that runs twice is a duplicate, and polling or a second recorder is none', () => {
    expect(warnings([...call(0, 'k', 'result'), ...call(2, 'k', 'result')])).toEqual({
      'duplicate-call pay': 1,
    });
    expect(warnings([...call(0, 'k', 'result'), ...call(0.5, 'l', 'result')])).toEqual({
      'duplicate-call pay': 1,
    });
    expect(warnings([...call(0, 'k', 'result'), ...call(2, 'l', 'result')])).toEqual({});
    expect(
      warnings(
        ['sender', 'receiver'].flatMap((side) =>
          call(0, 'k', 'result').map((line) => ({ ...line, side })),
        ),
      ),
    ).toEqual({});
  });

  test('a failure is repeated when the same call fails again', () => {
    const again = (answer: string, body?: object) =>
      warnings([...call(0, 'k', 'error'), ...call(2, 'l', answer, body)]);
    expect(again('error', { b: 2, a: 1 })).toEqual({ 'repeated-failure pay': 1 });
    expect([again('result'), again('error', { a: 2, b: 1 })]).toEqual([{}, {}]);
  });

  test.each([
    [{ a: { b: 1, c: [{ d: '},"', e: 2 }] } }, { a: { c: [{ e: 2, d: '},"' }], b: 1 } }, true],
    [{ legs: [{ n: 1 }, { n: 2 }] }, { legs: [{ n: 2 }, { n: 1 }] }, false],
    [{ a: { n: 1, m: 2 }, b: { n: 2, m: 1 } }, { a: { n: 1, m: 1 }, b: { n: 2, m: 2 } }, false],
    [{ seats: [1, 2, 3, 4] }, { seats: [1, 3, 2, 4] }, false],
    [{ card: '4111 1111' }, { card: '41111111' }, false],
    [{ path: 'a,b,c,d' }, { path: 'a,c,b,d' }, false],
  ])('%j and then %j is the same call: %s', (first, second, isSame) => {
    expect(warnings([...call(0, 'k', 'error', first), ...call(2, 'l', 'error', second)])).toEqual(
      isSame ? { 'repeated-failure pay': 1 } : {},
    );
  });

  test('a task that keeps coming back is a loop, and a long chat with the user is none', () => {
    const round = (length: number, agents: string[], type: (to: string) => string) =>
      Array.from({ length }, (_, n) => {
        const [from, to] = [agents[n % agents.length]!, agents[(n + 1) % agents.length]!];
        return message(n, type(to), { n }, { from, to });
      });
    const loops = (lines: any[]) => checkConversations(lines).findings.map(({ code }) => code);
    expect(loops(round(50, ['a', 'b'], () => 'task'))).toEqual(['handoff-loop']);
    expect(loops(round(12, ['a', 'b', 'c'], (to) => `transfer_to_${to}`))).toEqual([
      'handoff-loop',
    ]);
    expect(loops(round(4, ['a', 'b'], (to) => `transfer_to_${to}`))).toEqual([]);
    expect(loops(round(50, ['user', 'b'], () => 'chat'))).toEqual([]);
  });
});

test.each([
  [{ id: 'null' }, { a: null }, {}, 'broken'],
  [{ id: 'name' }, '\name', {}, 'broken'],
  [{ id: 12 }, { total: 3120 }, {}, 'broken'],
  [{ id: ' ' }, 'a b', {}, 'broken'],
  [{ id: ['a1', 'b2'] }, 'a1', {}, 'broken'],
  [{ id: '12' }, { order: 12 }, {}, 'holds'],
  [{ id: 'AB' }, { xab: 1 }, {}, 'holds'],
  [{}, 'a1', {}, 'undecided'],
  [{ id: 'a1' }, { id: 'q7' }, { redacted: ['/id'], masked: ['/id'] }, 'undecided'],
  [{ id: 'a1' }, { mail: 'q@r.st' }, { redacted: ['/mail'], masked: ['/mail'] }, 'broken'],
])('grounding %j in %j %j: %s', (body, told, marks, outcome) => {
  const lines = [message(0, 'user.message', told, marks), message(1, 'get', body)];
  expect(checkConversations(lines, { rules: RULES }).outcome).toBe(outcome);
});

test.each([
  [{ each: 'a' }, 'needs one of'],
  [{ each: 'a', atmost: 1 }, 'atMost'],
  [{ each: 'a', after: 'b', within: '5m' }, 'within needs then'],
  [{ each: 'a', then: 'b', within: 'soon' }, 'such as 30s'],
  [{ each: 'a', atMost: 1, by: 'id' }, 'JSON Pointer'],
])('the rule %j is refused', (rule, words) => {
  expect(() => checkConversations([], { rules: [rule] })).toThrow(words);
});

test('a timeline shows values only on request, and the page draws it', async () => {
  const folder = folderWith({
    'a.jsonl': jsonLines([
      message(0, 'user.message', 'I am ann@example.com'),
      message(1, 'get', { id: '<made-up>' }),
    ]),
  });
  async function shown(values: boolean) {
    const tally = await tallyFiles([folder], jobWith({ values, timeline: true }));
    return [renderReport(toReport(tally)), await renderPage(toReport(tally), tally)] as const;
  }
  const [text, page] = await shown(false);
  expect(text).toContain(
    '      00:00:00.000  user → desk  user.message\n    > 00:00:01.000  desk → shop  get\n',
  );
  expect(page).toContain('class="sequence"');
  expect(text + page).not.toContain('made-up');
  const [withValues, pageWithValues] = await shown(true);
  expect(withValues).toContain('get  {"id":"<made-up>"}');
  expect(pageWithValues).toContain('&lt;made-up&gt;');
  expect(withValues).not.toContain('ann@example.com');
});

test('a conversation that is too large to hold is undecided, and the others are judged', async () => {
  const huge = Array.from({ length: 26 }, (_, n) =>
    message(n, 'get', { id: 'x', filling: 'x'.repeat(2 ** 20) }),
  );
  const report = await replayOf([...SOUND, ...huge], { threads: 2 });
  expect(report).toMatchObject({ outcome: 'undecided', groups: [] });
  expect(report.conversations!.rules[3]).toMatchObject({ holds: 24, pastLimit: 26 });
});

test('a rule with messages past the limit gives the gate no yes', async () => {
  const file = join(folderWith({ 'a.jsonl': jsonLines(SOUND) }), 'a.jsonl');
  const conversations = [{ each: 'cancel', then: 'refund' }];
  const tally = await tallyFiles([file], jobWith({ conversations, isWhole: true }), {});
  const version: any = { pacticipant: 'desk', number: '2', waivers: [], conversations };
  const answers = () => {
    const summaries: any = toSummaries(tally, []);
    const ruled = { version, environment: 'prod', live: [], summaries };
    return judgeConversations(ruled, new Date()).map(({ answer }) => answer);
  };
  expect(answers()).toEqual(['yes']);
  for (const { counts } of tally.rules.flat()) counts.pastLimit++;
  expect(answers()).toEqual(['unknown']);
});

describe('a replay that left something unchecked', () => {
  const route = { from: 'desk', to: 'shop', type: 'refund' };
  const conversations = [{ each: 'refund', atMost: 1, by: '/id' }];
  const refund = jsonLines([message(0, 'refund', { id: 1 })]);
  const gapOn = (lost?: object) => jsonLines([{ gap: { route: lost, count: 7, reason: 'full' } }]);
  const waiver = { ...route, code: 'recording-gap', path: '', reason: 'ok', expires: '2999-01-01' };

  async function summaryOf(files: Record<string, string>): Promise<any> {
    const tally = await tallyFiles([folderWith(files)], jobWith({ conversations }), {});
    return toSummaries(tally, [{ ...route, content: 'new', liveContents: ['live'] }])[0];
  }
  const statusOf = (
    summaries,
    { waivers = [] as any[], isProved = false, rivals = ['live'] } = {},
  ) =>
    judgeTraffic(
      { summaries, own: 'new', rivals, version: '2', sharesLivePact: false },
      { isProved, needsValidator: false, waive: waiveOn(route, waivers, new Date()) },
    ).status;

  test.each([
    ['a gap', { 'a.jsonl': refund + gapOn(route) }, false, true],
    ['a gap on an unknown route', { 'a.jsonl': refund + gapOn() }, false, true],
    ['a gap elsewhere', { 'a.jsonl': refund + gapOn({ ...route, type: 'get' }) }, true, true],
    ['an unreadable line', { 'a.jsonl': `${refund}{"from\n${refund}` }, false, false],
    ['an unreadable file', { 'a.jsonl': refund, 'b.jsonl.gz': '\x1f' }, false, false],
  ])('with %s', async (_, files, isEvidence, isEvidenceIfWaived) => {
    const summaries = [await summaryOf(files)];
    expect(statusOf(summaries)).toBe(isEvidence ? 'clean' : 'unreplayed');
    expect(statusOf(summaries, { waivers: [waiver] })).toBe(
      isEvidenceIfWaived ? 'clean' : 'unreplayed',
    );
    expect(statusOf(summaries, { rivals: [] })).toBe('clean');
    expect(statusOf([{ ...summaries[0], offSchema: 0 }], { isProved: true })).toBe('clean');
  });

  test('of which no message is left is no evidence, and lifts nothing even if waived', async () => {
    const lost = await summaryOf({ 'a.jsonl': gapOn(route) });
    expect(lost).toMatchObject({ ...route, messages: 0, unchecked: 'gap' });
    expect(statusOf([lost])).toBe('unreplayed');
    expect(statusOf([lost], { isProved: true })).toBe('unreplayed');
    const seen = { ...lost, messages: 1, offSchema: 0 };
    expect(statusOf([lost, seen], { isProved: true })).toBe('clean');
    for (const standing of [{ waivers: [waiver] }, { rivals: [] }])
      expect(statusOf([lost], standing)).toBe('none');

    const rejected = { count: 1, groups: [{ code: 'wrong-type', path: '/id', count: 1 }] };
    const newlyRejected = [{ liveContent: 'live', ...rejected }];
    const window = { start: at(-9), end: at(-8) };
    const old = { ...lost, messages: 1, rejected, newlyRejected, window, isOld: true };
    expect(statusOf([old, lost], { waivers: [waiver] })).toBe('stale');

    const version: any = { pacticipant: 'shop', number: '2', waivers: [], conversations };
    const ruled = { version, environment: 'prod', live: [], summaries: [lost] };
    expect(judgeConversations(ruled, new Date())).toMatchObject([{ answer: 'unknown' }]);
  });

  test("with a loss of no known route leaves other agents' routes alone", async () => {
    const tally = await tallyFiles([folderWith({ 'a.jsonl': refund + gapOn() })], jobWith(), {});
    const comparisons = ['desk', 'mailer'].map((to) => ({
      from: 'bank',
      to,
      type: 'note',
      content: 'new',
      liveContents: [],
    }));
    expect(toSummaries(tally, comparisons).map(({ to }) => to)).toEqual(['desk', 'shop']);
  });

  test("a follower's gap that comes alone goes out at once, and with the next messages", async () => {
    const windows = new TrafficWindows();
    for (const text of [gapOn(route), refund]) {
      windows.add(await tallyFiles([folderWith({ 'a.jsonl': text })], jobWith(), {}));
      windows.cut(0);
      expect(windows.unsent.size).toBe(1);
    }
    const summaries = [...windows.unsent].flatMap(({ tally }) => toSummaries(tally, []));
    expect(summaries).toMatchObject([{ messages: 1, unchecked: 'gap' }]);
  });

  test('says no by what it found, lifts no earlier doubt, and passes no new rule', async () => {
    const partial = await summaryOf({ 'a.jsonl': refund + gapOn(route) });
    const whole = await summaryOf({ 'a.jsonl': refund });
    const rejected = { count: 1, groups: [{ code: 'wrong-type', path: '/id', count: 1 }] };
    const failure = { rejected, newlyRejected: [{ liveContent: 'live', ...rejected }] };
    const earlier = { ...whole, ...failure, window: { start: at(-9), end: at(-8) } };
    expect(statusOf([{ ...partial, ...failure }])).toBe('failed');
    expect(statusOf([{ ...earlier, isOld: true }, partial])).toBe('stale');
    expect(
      statusOf([
        { ...earlier, isOld: true },
        { ...partial, isOld: true },
      ]),
    ).toBe('stale');
    expect(statusOf([{ ...earlier, isOld: true }, partial, whole])).toBe('clean');
    expect(statusOf([{ ...earlier, newlyRejected: [] }, partial])).toBe('uncompared');

    const version: any = { pacticipant: 'shop', number: '2', waivers: [], conversations };
    const answersTo = (summaries, live: any[] = []) =>
      judgeConversations({ version, environment: 'prod', live, summaries }, new Date()).map(
        ({ answer }) => answer,
      );
    expect(answersTo([whole])).toEqual(['yes']);
    expect(answersTo([partial])).toEqual(['unknown']);
    expect(answersTo([partial], [version])).toEqual([]);
  });
});

test.each([
  [{ then: 'settled' }, 11, { incomplete: 1, broken: 0 }],
  [{ then: 'settled' }, 9, { incomplete: 0, broken: 1 }],
  [{ then: 'settled', within: '5s' }, 16, { incomplete: 0, broken: 1 }],
  [{ after: 'settled' }, 9, { incomplete: 1, broken: 0 }],
  [{ after: 'settled' }, 11, { incomplete: 0, broken: 1 }],
])('%j by a key, with a redacted partner at %d s: %j', async (rule, seconds, counts) => {
  const conversations = [{ each: 'refund', by: '/id', ...rule }];
  const lines = [
    message(10, 'refund', { id: 'r1' }),
    message(seconds, 'settled', { id: '[redacted]' }, { conversationId: 'd', redacted: ['/id'] }),
  ];
  expect(checkConversations(lines, { rules: conversations }).rules).toMatchObject([counts]);
  const report = await replayOf(lines, { conversations, whole: true });
  expect(report.conversations!.rules).toMatchObject([counts]);
});

test('a follower waits for late lines, and reports once the time has run out', async () => {
  const engine = await createEngine(jobWith());
  const liveJudge = new LiveJudge(engine);
  let line = 1;
  async function add(now: number, ...lines: object[]) {
    line += await engine.feed(Buffer.from(jsonLines(lines)), { order: 0, file: 'a', line });
    liveJudge.absorb(now);
  }
  function foundAt(now: number) {
    liveJudge.tick(now);
    return errorsOf(toReport(engine.takeTally()));
  }
  await add(
    10_000,
    ...sound(1),
    message(20, 'get', { id: 'o7' }),
    message(21, 'refund', { id: 'o7' }),
  );
  expect(foundAt(11_000)).toEqual({});
  await add(11_500, message(19, 'user.message', 'o7'), message(22, 'get', { id: 'o8' }));
  expect(foundAt(15_000)).toEqual({ 'ungrounded get': 1 });
  expect(foundAt(25_000)).toEqual({});
  expect(foundAt(45_000)).toEqual({ 'never-followed refund': 1 });
  liveJudge.finish(50_000);
  expect(foundAt(50_000)).toEqual({});
});
