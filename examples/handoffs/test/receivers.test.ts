import { receiver } from 'agent-pact/vitest';
import { expect, test } from 'vitest';
import { checkWork, closeOrder, doWork, makePlan } from '../agents.js';
import { plan, verdict, workOrder, workPackage } from '../contracts.js';
import { accepted, folders, modelSaying, order, planned, work } from './samples.ts';

const agent = (name: string) => receiver(name, { pacts: folders.pacts });

test('the planner makes a valid plan of any work order', () =>
  agent('planner').expects(workOrder, { from: 'intake', examples: [order] }, (message) =>
    expect(plan.message.send(makePlan(message))).toMatchObject({ ok: true }),
  ));

test('the team lead makes a valid work package of any plan', () =>
  agent('team-lead').expects(plan, { from: 'planner', examples: [planned] }, (message) =>
    expect(workPackage.message.send(doWork(message))).toMatchObject({ ok: true }),
  ));

test('the checker puts any work package to its model', () =>
  agent('checker').expects(workPackage, { from: 'team-lead', examples: [work] }, async (message) =>
    expect(await checkWork(message, modelSaying(accepted))).toEqual(accepted),
  ));

test('intake acts on any verdict', () =>
  agent('intake').expects(verdict, { from: 'checker', examples: [accepted] }, (message) =>
    expect(closeOrder(message)).toMatch(message.decision === 'accept' ? /is done/ : /goes back/),
  ));
