import { forVendor } from 'agent-pact';
import { verdict } from './contracts.js';

const ROLES = { code: 'coder', document: 'writer', dataset: 'analyst' };

export const takeOrder = (goal, acceptance) => ({
  orderId: 'WO-1',
  goal,
  deliverableClass: 'document',
  teamSize: acceptance.length,
  acceptance,
});

export function makePlan({ orderId, deliverableClass, teamSize, acceptance }) {
  const team = Array.from({ length: teamSize }, (_, i) => `${ROLES[deliverableClass]}-${i + 1}`);
  const steps = acceptance.map((criterion, i) => ({ owner: team[i % teamSize], criterion }));
  return { orderId, team, steps };
}

export const doWork = ({ orderId, steps }) => ({
  orderId,
  pieces: steps.map(({ owner, criterion }) => ({ criterion, work: `A draft by ${owner}.` })),
});

/** `model(prompt, schema)` gives JSON text, as a vendor's structured-output mode does. */
export async function checkWork(work, model) {
  const prompt = `Does each piece meet its criterion?\n${JSON.stringify(work)}`;
  return JSON.parse(await model(prompt, forVendor(verdict, 'openai').schema));
}

export const closeOrder = ({ orderId, decision, unmet }) =>
  decision === 'accept' ? `${orderId} is done.` : `${orderId} goes back: ${unmet.join('; ')}`;
