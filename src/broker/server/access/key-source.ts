import { isLoopback } from '../../../support/http/addresses.ts';

/** Whoever could change an issuer's keys on their way could write for any team. */
export function isSafeKeySource(address: string): boolean {
  const url = URL.parse(address);
  return url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url.hostname));
}
