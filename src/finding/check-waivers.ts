import { InputError } from './input-error.ts';
import type { Waiver } from './waiver.ts';

/** For waivers given in code: a wrong date is refused at once, and not when a finding first meets it. */
export function checkWaivers(waivers: readonly Waiver[] = []): void {
  const index = waivers.findIndex(({ expires }) => !/^\d{4}-\d\d-\d\d$/.test(expires));
  if (index !== -1) throw new InputError(`waivers[${index}] needs expires: a date as YYYY-MM-DD.`);
}
