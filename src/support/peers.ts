import { InputError } from './input-error.ts';

/** A framework that lacks what its adapter rests on would be left unguarded, so it is refused. */
export function requirePeer(isServed: unknown, user: string, wanted: string): asserts isServed {
  if (!isServed) throw new InputError(`${user} needs ${wanted}. Check which version is installed.`);
}
