import { join } from 'node:path';
import { doWork, makePlan, takeOrder } from '../agents.js';

export const folder = join(import.meta.dirname, '..');
export const folders = { pacts: join(folder, 'pacts'), schemas: join(folder, 'schemas') };

export const order = takeOrder('Write the release notes', ['Lists each change', 'Fits one page']);
export const planned = makePlan(order);
export const work = doWork(planned);
export const accepted = { orderId: 'WO-1', reasoning: 'Both hold.', decision: 'accept', unmet: [] };

/** Stands in for a model, so that the tests need no key. */
export const modelSaying = (answer: object) => async () => JSON.stringify(answer);
