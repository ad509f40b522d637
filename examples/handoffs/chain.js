import { createAgent } from 'agent-pact';
import { checkWork, closeOrder, doWork, makePlan } from './agents.js';
import { plan, verdict, workOrder, workPackage } from './contracts.js';

/** Guards one handoff on both sides. In production a queue would stand between the two. */
function seam(from, to, handoff, handler) {
  const receive = createAgent(to).receives(handoff, { from }, handler);
  return createAgent(from).sends(handoff, { to }, receive);
}

/** The function that takes a work order through the whole chain. */
export function createChain(model) {
  const toIntake = seam('checker', 'intake', verdict, closeOrder);
  const toChecker = seam('team-lead', 'checker', workPackage, async (work) =>
    toIntake(await checkWork(work, model)),
  );
  const toLead = seam('planner', 'team-lead', plan, (steps) => toChecker(doWork(steps)));
  return seam('intake', 'planner', workOrder, (order) => toLead(makePlan(order)));
}
