// An agent with a contract, a guard and the recorder. It is run as it is, and from a bundle.
import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { contract, ContractViolation, createAgent, createRecorder, loadSchema } from 'agent-pact';
import { z } from 'zod';

async function main() {
  const dir = mkdtempSync('traffic-');
  const recorder = createRecorder({ dir });
  const billing = contract('billing.request', z.object({ amount: z.number().positive() }), {
    rules: ['self.amount < 100'],
  });
  const agent = createAgent('billing-agent', { recorder });
  const receive = agent.receives(billing, { from: 'orchestrator' }, (request) => request);

  assert.deepEqual(receive({ amount: 5 }), { amount: 5 });
  assert.throws(() => receive({ amount: '5' }), ContractViolation);
  assert.throws(() => receive({ amount: 500 }), ContractViolation);
  await recorder.close();
  const [file] = readdirSync(dir).filter((name) => name.endsWith('.jsonl'));
  assert.match(readFileSync(`${dir}/${file}`, 'utf8'), /"amount":5/);

  // These two load a package on demand.
  writeFileSync(`${dir}/broken.json`, '{"type": }');
  await assert.rejects(loadSchema(`${dir}/broken.json`), /line 1, column 10/);
  // yaml requires Node's own modules, which esbuild's ES modules can do only with a banner.
  if (process.argv.includes('--without-yaml')) return;
  writeFileSync(`${dir}/schema.yaml`, 'type: object');
  assert.ok(await loadSchema(`${dir}/schema.yaml`));
}

void main();
