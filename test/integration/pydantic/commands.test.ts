import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentPact, run } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';

const PYTHON = process.env.TEST_PYTHON ?? 'python3';
const MODELS = `
import json
from decimal import Decimal
from typing import Annotated, Literal
from pydantic import BaseModel, Field, field_validator

class Cat(BaseModel):
    kind: Literal["cat"] = "cat"
    lives: int = Field(9, le=9)

class Dog(BaseModel):
    kind: Literal["dog"] = "dog"

class Fish(BaseModel):
    kind: Literal["fish"] = "fish"

class Old(BaseModel):
    pet: Annotated[Cat | Dog, Field(discriminator="kind")]

class New(BaseModel):
    pet: Annotated[Cat | Dog | Fish, Field(discriminator="kind")]
    note: str = ""

class Order(BaseModel):
    total: Decimal
    code: str

    @field_validator("code")
    @classmethod
    def is_known(cls, code):
        print("a handler may print")
        assert code != "gone"
        return code

async def handle(order):
    1 / order.total

if __name__ == "__main__":
    for model in Old, New:
        open(f"{model.__name__}.json", "w").write(json.dumps(model.model_json_schema()))
`;

function project(files = {}) {
  const cwd = folderWith({ 'models.py': MODELS, ...files });
  async function sh(line: string, status = 0, ...more: string[]) {
    const python = line.includes('models:') ? ['--python', PYTHON] : [];
    const result = await agentPact([...line.split(' '), ...python, ...more], { cwd });
    expect(result.status, `${line}\n${result.stdout}${result.stderr}`).toBe(status);
    return result.stdout + result.stderr;
  }
  const pact = () => JSON.parse(readFileSync(join(cwd, 'pacts/vet-shop.json'), 'utf8'));
  return { cwd, sh, pact };
}

const EXPECT = 'expect --receiver vet --sender shop';

test("a discriminator's tag is required, in a model and in its plain schema", async () => {
  const { cwd, sh } = project({ 'untagged.json': { pet: { lives: 1 } } });
  await run(PYTHON, ['models.py'], { cwd });
  for (const source of ['--schema Old.json', '--pydantic models:Old']) {
    expect(await sh(`check untagged.json ${source}`, 1)).toMatch(
      /1 fault:\n +\/pet\/kind +is missing/,
    );
  }
  expect(await sh('diff Old.json New.json --declared-only')).toContain(
    'Deploy the receivers first.',
  );
  // The sender is closed, so the new optional field breaks nothing.
  expect(await sh('prove models:Old models:New')).toContain('Compatible');
});

test('a validator keeps traffic undecided until the model has judged it', async () => {
  const line = (body) => `${JSON.stringify({ from: 'shop', to: 'vet', type: 'order', body })}\n`;
  const { cwd, sh, pact } = project({ 'good.jsonl': line({ total: '19.90', code: 'a' }) });
  await sh(`${EXPECT} --type order --pydantic models:Order`);
  const [{ comments, contents }] = pact().interactions;
  expect(comments.agentPact.format).toBe(2);
  expect(Number(contents.content.total)).not.toBeNaN();
  expect(await sh('replay good.jsonl', 3)).toContain('unproved-place');
  await sh('replay good.jsonl --receiver vet --pydantic models:Order');

  writeFileSync(
    join(cwd, 'bad.jsonl'),
    line({ total: 1, code: 'gone' }) + line({ total: 0, code: 'a' }),
  );
  const found = await sh(
    'replay bad.jsonl --receiver vet --pydantic models:Order --handler models:handle',
    1,
  );
  expect(found).toMatch(/\/code +breaks a rule of the contract/);
  expect(found).toMatch(/DivisionByZero.*\n +\| Traceback \(most recent call last\):\n/);
  expect(await sh('replay good.jsonl --receiver vet --pydantic models:Old', 2)).toContain(
    'No pact of vet',
  );
});

test('a text that was cut within an emoji fails wherever it stands, as it does in Pydantic', async () => {
  const line = (more) =>
    `${JSON.stringify({ from: 'shop', to: 'vet', type: 'pet', body: { pet: { kind: 'dog' }, ...more } })}\n`;
  const half = 'Hi 😀'.slice(0, -1);
  const { sh } = project({
    'whole.jsonl': line({ note: 'Hi 😀' }).replace('😀', String.raw`\ud83d\ude00`),
    'cut.jsonl': line({ note: half }) + line({ undeclared: [half] }) + line({ [half]: 1 }),
  });
  await sh(`${EXPECT} --type pet --pydantic models:New`);
  await sh('replay whole.jsonl');
  const found = await sh('replay cut.jsonl', 1);
  expect(found.match(/holds half of a surrogate pair/g)).toHaveLength(3);
});

test('an example that the validator refuses, and a model that cannot be loaded, write nothing', async () => {
  const { cwd, sh } = project({ 'gone.json': { total: 1, code: 'gone' } });
  const order = `${EXPECT} --type order --pydantic`;
  expect(await sh(`${order} models:Order --example gone.json`, 1)).toContain('/code');
  expect(await sh(`${order} models:Nope`, 2)).toMatch(/\nAttributeError: .* 'Nope'/);
  expect(await sh(`${order} models.py:Order`, 2)).toContain('write it as MODULE:NAME');
  expect(existsSync(join(cwd, 'pacts'))).toBe(false);
});

test('a program that dies on a variant fails on it and is started again; stale types are dropped', async () => {
  const { cwd, sh, pact } = project({
    's.json': { type: 'object', properties: { a: { type: 'string' }, b: { type: 'string' } } },
    'receiver.cjs': `
      console.log('starting\\n{"types":["one"]}');
      require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
        const { body } = JSON.parse(line);
        console.log(JSON.stringify({ outcome: body.a.length >= 0 && body.b === '' ? 'rejected' : 'accepted' }));
      });`,
  });
  const command = ['--command', 'node receiver.cjs'];
  const failed = await sh(`${EXPECT} --type one --schema s.json`, 1, ...command);
  expect(failed).toMatch(/\/a absent: the command exited with status 1[^]*\| TypeError/);
  expect(failed).toMatch(/\/b .*its validator rejects it/);
  expect(await sh(`${EXPECT} --type two --schema s.json`, 2, ...command)).toContain(
    'does not list two',
  );

  await sh(`${EXPECT} --type one --schema s.json --skip /a --skip /b`, 0, ...command);
  await sh(`${EXPECT} --type two --schema s.json`);
  expect(await sh('expect --receiver vet --drop on*')).toContain('one');
  expect(pact().interactions.map(({ description }) => description)).toEqual(['two']);
  await sh('expect --receiver vet --drop *');
  expect(existsSync(join(cwd, 'pacts/vet-shop.json'))).toBe(false);
});
