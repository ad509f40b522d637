import { describeSender } from 'agent-pact/vitest';
import { billing } from '../contracts.ts';
import { goodAnswers, planInvoice, scriptedModel } from '../orchestrator.ts';

const model = scriptedModel(...goodAnswers);

describeSender('orchestrator', {
  sends: {
    'billing.request': {
      contract: billing,
      version: 'v2',
      produce: () => planInvoice(model, 'Acme owes 1,250 euros'),
      samples: 50,
    },
  },
});
