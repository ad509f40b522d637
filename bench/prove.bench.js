import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { check_compat as checkCompat, initSync } from 'jsoncompat';
import { prove } from '../dist/testing.js';
import { median, printTable, SHARED, timeCalls } from './measure.js';

const wasm = join(import.meta.dirname, 'node_modules/jsoncompat/jsoncompat_wasm_bg.wasm');
initSync({ module: readFileSync(wasm) });

/** Of a longer file an even sample is taken, since the peer needs minutes for the whole. */
const MAX_PAIRS = 100;

/** The peer takes JSON text, so both start from it. */
const CONTENDERS = {
  'agent-pact': (sender, receiver) => prove(JSON.parse(sender), JSON.parse(receiver)).verdict,
  jsoncompat(sender, receiver) {
    try {
      return checkCompat(sender, receiver, 'deserializer') ? 'compatible' : 'breaking';
    } catch {
      return 'unknown';
    }
  },
};

function comparePairs(name) {
  const lines = readFileSync(join(SHARED, `data/schema-pairs/${name}.jsonl`), 'utf8');
  const all = lines.trim().split('\n');
  const stride = Math.ceil(all.length / MAX_PAIRS);
  const pairs = all.filter((_, index) => index % stride === 0).map((line) => JSON.parse(line));
  const results = Object.entries(CONTENDERS).map(([tool, decide]) => {
    const result = { tool, times: [], right: 0, wrong: 0 };
    for (const { sender, receiver, expect } of pairs) {
      const texts = [JSON.stringify(sender), JSON.stringify(receiver)];
      const started = performance.now();
      const verdict = decide(...texts);
      result.times.push(performance.now() - started);
      if (verdict !== 'unknown') result[verdict === expect ? 'right' : 'wrong']++;
    }
    return result;
  });
  return results.map(({ tool, times, right, wrong }) => ({
    pairs: name,
    tool,
    right,
    wrong,
    undecided: times.length - right - wrong,
    'median ms': median(times),
    'times ours': median(times) / median(results[0].times),
  }));
}

const listOf = (length, make) => Array.from({ length }, (_, index) => make(index));
const objectOf = (properties) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
});

/** `slack` loosens every bound, so that no part of the two schemas is the same. */
function wideSchema(fields, branches, slack) {
  const branch = (index) =>
    objectOf({
      text: { type: 'string', maxLength: index + slack },
      kind: { const: `kind${index}` },
    });
  const numbers = listOf(fields, (index) => [
    `field${index}`,
    { type: 'integer', maximum: index + slack },
  ]);
  return objectOf({ ...Object.fromEntries(numbers), part: { oneOf: listOf(branches, branch) } });
}

function growth(verdict, extraBranches) {
  const proofOf = (fields, branches) => {
    const pair = [wideSchema(fields, branches + extraBranches, 0), wideSchema(fields, branches, 1)];
    if (prove(...pair).verdict !== verdict) throw new Error(`The wide pair is not ${verdict}.`);
    return () => prove(...pair);
  };
  const { small, large } = timeCalls(
    { small: proofOf(20, 5), large: proofOf(200, 50) },
    { calls: 5 },
  );
  return {
    verdict,
    '20 fields, 5 branches, ms': small / 1000,
    '200 fields, 50 branches, ms': large / 1000,
    ratio: large / small,
  };
}

function giveUp([pattern, other]) {
  const started = performance.now();
  const { verdict } = prove({ type: 'string', pattern }, { type: 'string', pattern: other });
  return { sender: pattern, receiver: other, verdict, ms: performance.now() - started };
}

printTable('Proofs', ['agent-messages', 'evolution', 'containment'].flatMap(comparePairs));
printTable('Growth of a proof', [growth('compatible', 0), growth('breaking', 1)]);
const EXPLODING = [
  ['^[ab]*a[ab]{30}$', '^[ab]*a[ab]{29}[ab]$'],
  ['^a{40}!$', '^(a+)+\\1$'],
];
printTable('Patterns that explode', EXPLODING.map(giveUp));
