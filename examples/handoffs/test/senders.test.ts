import { describeSender } from 'agent-pact/vitest';
import { checkWork, doWork, makePlan, takeOrder } from '../agents.js';
import { accepted, folders, modelSaying, order, planned, work } from './samples.ts';

// Each sender's code is run against its receiver's pact, and its schema file is proved against it.
describeSender('intake', {
  ...folders,
  sends: { 'work-order': () => takeOrder('Write a guide', ['Has an example']) },
});
describeSender('planner', { ...folders, sends: { plan: () => makePlan(order) } });
describeSender('team-lead', { ...folders, sends: { 'work-package': () => doWork(planned) } });
describeSender('checker', {
  ...folders,
  sends: { verdict: () => checkWork(work, modelSaying(accepted)) },
});
