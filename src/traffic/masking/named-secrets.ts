// Whether a value is a secret by the name of its place, whatever it looks like.

import { Cache } from '../../support/cache.ts';
import { announcesCredential } from './value-labels.ts';

export interface NamedPlace {
  /** What the place is called: its key, or a neighbour, as in `{ name, value }`. */
  label: string;
  isKept: boolean;
  /** It lies in an object or list that has the name of a credential. */
  isInSecret: boolean;
}

const MAX_KNOWN_NAMES = 10_000;
const MAX_KNOWN_NAME_LENGTH = 64;

/** How one signs in, which is no secret. */
const SCHEME = /^(?:none|basic|bearer|digest|oauth2?|api[-_]?key)$/i;
/** `token: "ETH"` is a currency. */
const TICKER_NAME = /^(?:(?:from|to|base|quote|buy|sell|input|output|payment)[-_]?)?token$/i;
const TICKER = /^[A-Z]{2,5}$/;

/** Names recur in every message, so the answers for them are kept. */
export function remembered(test: (name: string) => boolean): (name: string) => boolean {
  const known = new Cache<string, boolean>(MAX_KNOWN_NAMES);
  return (name) => {
    let answer = known.get(name);
    if (answer !== undefined) return answer;
    answer = test(name);
    if (name.length <= MAX_KNOWN_NAME_LENGTH) known.set(name, answer);
    return answer;
  };
}

export const namesCredential = remembered(announcesCredential);

/** A number of tokens is no token. */
export function isSecretAt(
  { label, isInSecret, isKept }: NamedPlace,
  value: string | number,
): boolean {
  if (isKept || value === '' || !(isInSecret || namesCredential(label))) return false;
  if (typeof value === 'number') return isInSecret || !/.token$|^pass$/i.test(label);
  if (SCHEME.test(value) && (!namesCredential(label) || /auth/i.test(label))) return false;
  return isInSecret || !(TICKER_NAME.test(label) && TICKER.test(value));
}
