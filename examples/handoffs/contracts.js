import { readFileSync } from 'node:fs';
import { contract } from 'agent-pact';

/** A handoff's schema stands once, where its sender publishes it. */
function handoff(sender, type) {
  const file = new URL(`schemas/${sender}/sends/${type}.schema.json`, import.meta.url);
  return contract(type, JSON.parse(readFileSync(file, 'utf8')));
}

export const workOrder = handoff('intake', 'work-order');
export const plan = handoff('planner', 'plan');
export const workPackage = handoff('team-lead', 'work-package');
export const verdict = handoff('checker', 'verdict');
