import { describeSender } from 'agent-pact/vitest';
import { billing } from '../contracts.ts';
import { goodAnswers, planInvoice, scriptedModel } from '../orchestrator.ts';

const model = scriptedModel(...goodAnswers);

describeSender('orchestrator', {
  // The billing agent's contract has an upgrade, which is code, so it judges the samples itself.
  contracts: [billing],
  sends: {
    'billing.request': {
      contract: billing,
      version: 'v2',
      produce: () => planInvoice(model, 'Acme owes 1,250 euros'),
      samples: 50,
    },
  },
});
