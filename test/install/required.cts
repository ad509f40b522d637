import { contract, type Message } from 'agent-pact';
import { verifySender } from 'agent-pact/testing';
import { z } from 'zod';

const refund = contract('refund', z.object({ amount: z.number() }));
// @ts-expect-error The types arrive through `require`, and are not `any`.
export const message: Message<typeof refund> = { amount: '1' };
// @ts-expect-error A sender's name is text.
void verifySender(1, {});
