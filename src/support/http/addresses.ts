import { BlockList, isIP } from 'node:net';

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

/** A test for addresses, such as 10.1.2.3, and ranges, such as 10.0.0.0/8. */
export function addressRanges(ranges: readonly string[]): (address: string) => boolean {
  const list = new BlockList();
  for (const range of ranges) {
    const [network = '', prefix] = range.split('/');
    if (prefix === undefined) list.addAddress(network, familyOf(network));
    else list.addSubnet(network, Number(prefix || NaN), familyOf(network));
  }
  return (address) => isIP(address) !== 0 && list.check(address, familyOf(address));
}

const isLoopbackAddress = addressRanges(['127.0.0.0/8', '::1']);

/** A URL writes an IPv6 address in brackets. */
export const withoutBrackets = (host: string): string => host.replace(/^\[(.*)\]$/, '$1');

export function isLoopback(host: string): boolean {
  return host === '127.0.0.1' || host === 'localhost' || isLoopbackAddress(withoutBrackets(host));
}
