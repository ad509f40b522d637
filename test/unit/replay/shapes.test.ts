import { expect, test } from 'vitest';
import { DriftCounter } from '../../../src/checks/replay/drift.ts';
import { bytes } from '../../../src/checks/replay/scan/memory.ts';
import { isSurelyUnique } from '../../../src/checks/replay/scan/unique-items.ts';
import { TallyBuilder } from '../../../src/checks/replay/tally/tally.ts';
import { resolveSchema } from '../../../src/schema/resolve.ts';
import { hasUniqueItems } from '../../../src/schema/values.ts';
import { Dice } from '../../support/random-schema.ts';
import { messageShape, scannerTrial, spell } from '../../support/scanner-trial.ts';

/** Whether the scanner accepts a body by itself. The trial throws if it should not have. */
function scannerOf(schema: object): (body: unknown) => boolean {
  const trial = scannerTrial([resolveSchema(schema)]);
  return (body) => {
    const text = typeof body === 'string' ? body : JSON.stringify(body);
    return trial(`{"from":"a","to":"b","type":"t","body":${text}}`).isAccepted;
  };
}

test('the length of a text is told from its bytes, however it is spelt', () => {
  const dice = new Dice(1);
  const letters = ['a', '"', '\\', ']', '\n', 'é', '請', '😀', '\ud83d', '\ude00'];
  // Beyond this many bytes the scanner does not ask the validator.
  const padding = 'é'.repeat(3000);
  const accepts = scannerOf({ minLength: 3004, maxLength: 3006 });
  for (let round = 0; round < 300; round++) {
    const text = dice.some(2, 8, () => dice.pick(letters)).join('');
    const { length } = Array.from(text);
    // Half of a character is for the validator to judge.
    const isWhole = !/\p{Surrogate}/u.test(text);
    const spelt = `"${padding}${spell(dice, text, 50).slice(1)}`;
    expect(accepts(spelt), spelt.slice(3000)).toBe(isWhole && length >= 4 && length <= 6);
  }
});

test('a pattern sees each character of a text, however it is spelt', () => {
  const dice = new Dice(3);
  const pattern = '^[é\\n"]*(?:請|\\\\|\\t.)a?$';
  const accepts = scannerOf({ pattern });
  const letters = ['a', '"', '\\', '\n', '\t', 'é', 'è', '請', '😀'];
  // Beyond this many bytes the scanner does not ask the validator.
  const padding = 'é'.repeat(2100);
  for (let round = 0; round < 400; round++) {
    const text = dice.some(1, 3, () => dice.pick(letters)).join('');
    const spelt = `"${padding}${spell(dice, text, 50).slice(1)}`;
    const isFollowed = new RegExp(pattern, 'u').test(text) && !text.includes('😀');
    expect(accepts(spelt), spelt.slice(2100)).toBe(isFollowed);
  }
});

test('items are never taken for unique because they are spelt differently', () => {
  const dice = new Dice(2);
  let proved = 0;
  for (let round = 0; round < 1500; round++) {
    const pool = dice.some(3, 3, () => dice.value(2));
    const text = spell(
      dice,
      dice.some(2, 3, () => dice.pick(pool)),
      dice.pick([0, 30]),
    );
    bytes.write(`${text}\n`);
    if (!isSurelyUnique(0)) continue;
    expect(hasUniqueItems(JSON.parse(text)), text).toBe(true);
    proved++;
  }
  expect(proved).toBeGreaterThan(300);
  const accepts = scannerOf({ uniqueItems: true });
  const twins = ['[{"a":1,"a":2},{"a":2}]', '[0,-0]', '[10,1e1]', '["é","\\u00e9"]'];
  expect([...twins, '[0.1234567,0.12345671]'].map(accepts)).toEqual([
    false,
    false,
    false,
    false,
    true,
  ]);
});

test('a key among ever new ones is still seen to be declared, or to resemble one', () => {
  const accepts = scannerOf({ properties: { id: {}, dryRun: { type: 'boolean' } } });
  for (let n = 0; n < 200; n++) expect(accepts({ [`k${n}`]: 1, [`m${n}`]: 1, id: 1 })).toBe(true);
  const members = ['"dryRun":true', '"dryRun":1', '"DRY run":true', '"dry\\u005frun":true'];
  expect(members.map((member) => accepts(`{"id":1,${member}}`))).toEqual([
    true,
    false,
    false,
    false,
  ]);
});

test('a wrapper is suspected only where a body has none of its fields', () => {
  const accepts = scannerOf({ properties: { id: {}, more: { $ref: '#' } } });
  const input = { id: 1 };
  const bodies = [{ input, id: 1 }, { more: { input } }, {}, { input }, { input, trace: 1 }];
  expect(bodies.map(accepts)).toEqual([true, true, true, false, false]);
});

test('an untagged union is followed at any size, and a second branch still counts', () => {
  const node = { $ref: '#' };
  const accepts = scannerOf({
    oneOf: [
      { type: 'object', properties: { name: {}, dryRun: {} }, required: ['name'] },
      { type: 'object', properties: { all: { items: node } }, required: ['all'] },
      { type: 'object', properties: { not: node }, required: ['not'] },
    ],
  });
  const all = Array.from({ length: 2000 }, () => ({ not: { name: 'a' } }));
  const bodies = [{ all }, { all: [], name: 'a' }, { not: { name: 'a', dry_run: true } }];
  expect(bodies.map(accepts)).toEqual([true, false, false]);
});

test('conditions, dependencies and unevaluated keys are followed', () => {
  const accepts = scannerOf({
    allOf: [
      { properties: { kind: { enum: ['now', 'later'] } } },
      { properties: { id: {}, to: {} } },
    ],
    if: { properties: { kind: { const: 'later' } }, required: ['kind'] },
    // oxlint-disable-next-line unicorn/no-thenable -- JSON Schema's keyword
    then: { properties: { due: { type: 'string' } }, required: ['due'] },
    dependentRequired: { to: ['id'] },
    not: { required: ['due', 'to'] },
    unevaluatedProperties: false,
  });
  const later = { kind: 'later', due: 'Monday' };
  const sound = [later, { kind: 'now', id: 1 }, { id: 1, to: 2 }];
  const wrong = [
    { ...later, kind: 'now' },
    { kind: 'later', id: 1 },
    { kind: 'now', to: 1 },
    { ...later, id: 1, to: 2 },
  ];
  expect([...sound, ...wrong].filter(accepts)).toEqual(sound);
});

test('drift is the same whether it is counted from bytes or from values', () => {
  let scanned = 0;
  for (let seed = 1; seed <= 120; seed++) {
    const dice = new Dice(seed);
    const { receiver, values } = dice.pair();
    const pool = values();
    const [schema, make] = seed % 3 ? messageShape(dice) : [receiver, () => dice.pick(pool)];
    const root = resolveSchema(schema);
    const tables = [new TallyBuilder().drift, new TallyBuilder().drift];
    const [byBytes, byValues] = tables.map((table) => new DriftCounter('', root, table));
    for (let line = 0; line < 20; line++) {
      const text = spell(dice, make(), dice.pick([0, 10]));
      bytes.write(`${text}}\n`);
      if (byBytes!.countScanned(0)) scanned++;
      else byBytes!.count(JSON.parse(text));
      byValues!.count(JSON.parse(text));
    }
    byBytes!.flush();
    byValues!.flush();
    expect(tables[0]!.levels(), JSON.stringify(schema)).toEqual(tables[1]!.levels());
  }
  expect(scanned).toBeGreaterThan(1200);
});
