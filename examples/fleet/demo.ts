// The whole story in one run. Each step checks that it ends as the text says.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { type Contract, contract, createAgent, createRecorder } from 'agent-pact';
import { startBroker } from 'agent-pact/broker';
import { formatVerifyReport, receiver, verifySender } from 'agent-pact/testing';
import { z } from 'zod';
import { bill } from './billing-agent.ts';
import { billing, BillingV2 } from './contracts.ts';
import { goodAnswers, planInvoice, scriptedModel } from './orchestrator.ts';

const CLI = fileURLToPath(new URL('dist/cli.cjs', import.meta.resolve('agent-pact/package.json')));
const folder = mkdtempSync(join(tmpdir(), 'agent-pact-demo-'));
process.chdir(folder);
// The demo talks to its own broker only, whatever this shell is set up for.
for (const name of Object.keys(process.env)) {
  if (/^(AGENT_PACT|PACT_BROKER)_/.test(name)) delete process.env[name];
}

const heading = (title: string): void => console.log(`\n━━ ${title}\n`);

async function agentPact(command: string, expectedStatus = 0): Promise<void> {
  console.log(`$ agent-pact ${command}`);
  const child = spawn(process.execPath, [CLI, ...command.split(' ')], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [output, [status]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  console.log(output);
  assert.equal(status, expectedStatus);
}

interface Build {
  answers: readonly object[];
  sends?: Contract;
  /** Given a version, the pacts come from the broker and the result goes there. */
  version?: string;
}

let modelCalls = 0;

async function verifyOrchestrator({ answers, sends, version }: Build) {
  const model = scriptedModel(...answers);
  const produce = () => {
    modelCalls++;
    return planInvoice(model, 'Acme owes 1,250 euros');
  };
  const report = await verifySender('orchestrator', {
    sends: { 'billing.request': { contract: sends ?? billing, produce, samples: 50 } },
    ...(version && { broker: { publish: true, version, branch: 'main' } }),
  });
  if (!version) console.log(formatVerifyReport(report));
  return report;
}

type Invoice = z.infer<typeof BillingV2>;

/** Runs the tests of a new billing agent, and publishes its pact. */
async function buildBillingAgent(version: string, schema: z.ZodType<Invoice, Invoice>) {
  const pacts = `pacts-${version}`;
  const agent = receiver('billing-agent', { pacts, broker: { publish: true, version } });
  await agent.expects(
    contract('billing.request', schema),
    { from: 'orchestrator', examples: [invoice] },
    bill,
  );
  await agentPact(`publish ${pacts} --agent billing-agent --version ${version}`);
}

const [invoice] = goodAnswers;
const { customerId, ...withoutCustomer } = invoice;
const renamed = { ...withoutCustomer, customer_id: customerId };
const quoted = { ...invoice, amount: '1250.00' };
const withRefunds = contract('billing.request', BillingV2.extend({ amount: z.number() }));

const broker = await startBroker({ port: 0, db: ':memory:' });
try {
  heading('1. The billing agent records what it expects, by running its real handler');
  const expectation = { from: 'orchestrator', examples: [invoice] };
  const { outcomes } = await receiver('billing-agent').expects(billing, expectation, bill);
  console.log(
    `It handled ${outcomes.length} messages: the example, and variants that the schema allows.`,
  );
  console.log('Wrote pacts/billing-agent-orchestrator.json');

  heading('2. The orchestrator is verified against that pact');
  assert.ok((await verifyOrchestrator({ answers: goodAnswers })).ok);

  heading('3. After a prompt change, its model sometimes answers customer_id, or "1250.00"');
  const drifted = [...goodAnswers, renamed, invoice, quoted];
  assert.ok(!(await verifyOrchestrator({ answers: drifted })).ok);

  heading('4. Its schema starts to allow refunds. 50 samples pass, and the proof finds the break');
  const unproved = await verifyOrchestrator({ answers: goodAnswers, sends: withRefunds });
  assert.ok(!unproved.ok && unproved.interactions.every(({ failed }) => failed === 0));

  heading('5. In production, a guard records what really arrives');
  const recorder = createRecorder({ dir: 'traffic' });
  let violations = 0;
  const agent = createAgent('billing-agent', {
    recorder,
    mode: 'drop',
    onViolation: () => violations++,
  });
  const handle = agent.receives(billing, { from: 'orchestrator' }, bill);
  for (let n = 1; n <= 1000; n++)
    handle(n % 250 === 0 ? renamed : n % 333 === 0 ? quoted : invoice);
  await recorder.close();
  console.log(
    `Recorded 1,000 messages, and stopped ${violations} before they reached the handler.`,
  );

  heading('6. Replay holds the recording against the contracts');
  await agentPact('replay traffic', 1);

  heading('7. The broker knows what runs in production');
  process.env.PACT_BROKER_BASE_URL = broker.url;
  await agentPact('create-environment --name production --production');
  await agentPact('publish --agent billing-agent --version 1.0.0 --branch main');
  await agentPact(
    'record-deployment --agent billing-agent --version 1.0.0 --environment production',
  );

  heading('8. It refuses the orchestrator that allows refunds, and accepts its fix');
  const question = 'can-i-deploy --agent orchestrator --to-environment production --version';
  await verifyOrchestrator({ answers: goodAnswers, sends: withRefunds, version: '2.0.0' });
  await agentPact(`${question} 2.0.0`, 1);
  await verifyOrchestrator({ answers: goodAnswers, version: '2.0.1' });
  await agentPact(`${question} 2.0.1`);
  await agentPact(
    'record-deployment --agent orchestrator --version 2.0.1 --environment production',
  );

  heading("9. New billing agents are judged by the orchestrator's kept samples");
  const callsBefore = modelCalls;
  const ofBilling = question.replace('orchestrator', 'billing-agent');
  console.log('1.1.0 takes only euros. The broker finds dollars among the samples.');
  await buildBillingAgent('1.1.0', BillingV2.extend({ currency: z.enum(['EUR']) }));
  await agentPact(`${ofBilling} 1.1.0`, 1);
  console.log(
    '1.1.1 has a rule in code: no large bill without a due date. Its own tests try that.',
  );
  await buildBillingAgent(
    '1.1.1',
    BillingV2.refine(({ amount, dueDate }) => amount < 1000 || dueDate !== undefined),
  );
  await agentPact(`${ofBilling} 1.1.1`);
  assert.equal(modelCalls, callsBefore);
  console.log(`Calls of the orchestrator's model for these answers: ${modelCalls - callsBefore}`);

  heading('10. A reply has the right shape, and is for the wrong order. A rule catches it');
  const quote = contract(
    'billing.quote',
    {
      request: z.object({ orderId: z.string() }),
      response: z.object({ orderId: z.string(), total: z.number() }),
    },
    { rules: [{ rule: 'self.orderId == request.orderId', message: 'It is for another order' }] },
  );
  const staleCache = () => ({ orderId: 'A-1001', total: 1250 });
  const askForQuote = createAgent('orchestrator').sends(quote, { to: 'billing-agent' }, staleCache);
  assert.ok(askForQuote({ orderId: 'A-1001' }));
  assert.throws(
    () => askForQuote({ orderId: 'A-1002' }),
    (error: Error) => {
      console.log(error.message);
      return error.message.includes('another order');
    },
  );

  heading('11. A model makes up an id. A conversation rule catches it in the recording');
  writeFileSync(
    'agent-pact.yaml',
    'conversations:\n  - { each: billing.quote, grounded: [/orderId] }\n',
  );
  const chats = createRecorder({ dir: 'chats' });
  for (const [conversationId, text] of [
    ['first', 'What do I owe for order A-1001?'],
    ['second', 'What do I owe for my last order?'],
  ]) {
    chats.record({
      from: 'user',
      to: 'orchestrator',
      type: 'user.message',
      body: text,
      conversationId,
    });
    chats.record({
      from: 'orchestrator',
      to: 'billing-agent',
      type: quote.type,
      body: { orderId: 'A-1001' },
      conversationId,
    });
  }
  await chats.close();
  delete process.env.PACT_BROKER_BASE_URL;
  await agentPact('replay chats --type billing.quote --whole --values', 1);
} finally {
  await broker.close();
  process.chdir(tmpdir());
  rmSync(folder, { recursive: true });
}
