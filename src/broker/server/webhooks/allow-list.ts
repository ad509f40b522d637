import { isIP } from 'node:net';
import { InputError, messageOf } from '../../../support/input-error.ts';
import { addressRanges, isLoopback, withoutBrackets } from '../../../support/http/addresses.ts';
import type { Settings } from '../settings.ts';

/** This machine, and the link-local ranges in which clouds serve their credentials. */
const isInward = addressRanges([
  '0.0.0.0/8',
  '127.0.0.0/8',
  '169.254.0.0/16',
  '::/127',
  'fe80::/10',
  'fd00:ec2::254',
]);

export interface AllowList {
  /** Throws unless a request like this may be sent. Looks up no name. */
  check(request: { method: string; url: string }): URL;
  /** Whether `host` may be reached at the address that its name has just resolved to. */
  permits(host: string, address: string): boolean;
}

function nameTest(entry: string): (host: string) => boolean {
  if (/^\/.+\/$/.test(entry)) {
    const pattern = new RegExp(`^(?:${entry.slice(1, -1)})$`, 'i');
    return (host) => pattern.test(host);
  }
  const name = entry.toLowerCase();
  if (!/^(\*\.)?[\w.-]+$/.test(name)) throw new Error(`"${entry}" is not a host name`);
  if (!name.startsWith('*.')) return (host) => host === name;
  return (host) => host.includes('.') && host.slice(host.indexOf('.')) === name.slice(1);
}

function readEntries(
  entries: readonly string[],
): Record<'hasName' | 'hasAddress', (host: string) => boolean> {
  const isRange = (entry: string): boolean => isIP(entry.split('/')[0] ?? '') !== 0;
  try {
    const names = entries.filter((entry) => !isRange(entry)).map(nameTest);
    return {
      hasName: (host) => names.some((test) => test(host)),
      hasAddress: addressRanges(entries.filter(isRange)),
    };
  } catch (error) {
    throw new InputError(
      `--webhook-host takes a name, *.example.com, an address, a range or a /pattern/: ${messageOf(error)}`,
    );
  }
}

export function createAllowList(settings: Settings): AllowList {
  const { webhookHost = [], webhookMethod, webhookHttp } = settings;
  const { hasName, hasAddress } = readEntries(webhookHost);
  const methods = webhookMethod.map((method) => method.toUpperCase());
  return {
    check({ method, url: text }) {
      if (!/^https?:\/\/[^/?#$@]+([/?#]|$)/i.test(text) || !URL.canParse(text)) {
        throw new InputError(
          'A webhook needs an http or https URL with neither a template nor credentials in its host.',
        );
      }
      const url = new URL(text);
      const host = withoutBrackets(url.hostname);
      if (!(isIP(host) ? hasAddress(host) : hasName(host))) {
        throw new InputError(`Webhooks may not reach ${host}. Allow it with --webhook-host.`);
      }
      if (url.protocol === 'http:' && !webhookHttp && !isLoopback(host)) {
        throw new InputError('Webhooks must use https. Allow http with --webhook-http.');
      }
      if (!methods.includes(method)) {
        throw new InputError(`Webhooks may not use ${method}. Allow it with --webhook-method.`);
      }
      return url;
    },
    permits: (host, address) =>
      hasAddress(address) || (host === 'localhost' ? isLoopback(address) : !isInward(address)),
  };
}
