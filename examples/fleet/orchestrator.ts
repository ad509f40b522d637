import type { Sendable } from 'agent-pact';
import type { billing } from './contracts.ts';

/** Answers a prompt with JSON text. */
export type Model = (prompt: string) => Promise<string>;

/** Turns a note from sales into a billing request. Nothing here knows whether the model got it right. */
export async function planInvoice(model: Model, note: string): Promise<Sendable<typeof billing>> {
  return JSON.parse(await model(`Write a v2 billing request as JSON for: ${note}`));
}

/** Stands in for a model, so that the example runs offline. It gives its answers in turn. */
export function scriptedModel(...answers: object[]): Model {
  let turn = 0;
  return async () => JSON.stringify(answers[turn++ % answers.length]);
}

export const goodAnswers = [
  { version: 'v2', customerId: 'acme', amount: 1250, currency: 'EUR', dueDate: '2027-02-01' },
  { version: 'v2', customerId: 'globex', amount: 80.5, currency: 'USD' },
] as const;
