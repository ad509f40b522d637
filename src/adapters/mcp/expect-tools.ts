import type { Receiver } from '../../checks/expect/receiver.ts';
import { InputError } from '../../support/input-error.ts';
import { asObject } from '../../protocols/fields.ts';
import type { Reliance } from './tool-expectations.ts';

/** Writes to a client's pact which tools of a server it relies on, and which of their fields. */
export function expectTools(client: Receiver, reliance: Reliance): Promise<void> {
  if (typeof asObject(client).record !== 'function') {
    throw new InputError('The first argument of expectTools must be made by receiver().');
  }
  // Loaded only here, so that a guard in production brings no test code with it.
  const loading = import('./tool-expectations.ts');
  return client.record(
    loading.then(({ toolExpectations }) => toolExpectations(client.name, reliance)),
  );
}
