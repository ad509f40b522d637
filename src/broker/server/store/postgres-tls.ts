import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ClientConfig } from 'pg';
import { InputError } from '../../../support/input-error.ts';

const TLS_SETTING = /^ssl(mode|rootcert|cert|key|password)=/;

/** The ways to connect, in the order in which psql tries them. pg reads `sslmode` otherwise. */
export function waysToConnect(url: string): ClientConfig[] {
  const [address, ...pairs] = url.split(/[?&](?=\w+=)/);
  const settings = new URLSearchParams(pairs.join('&'));
  const setting = (name: string): string | undefined =>
    settings.get(name) || process.env[`PG${name.toUpperCase()}`] || undefined;
  function read(name: string, usualName: string): Buffer | undefined {
    const usual = join(homedir(), '.postgresql', usualName);
    const file = setting(name) ?? (existsSync(usual) ? usual : undefined);
    return file === undefined ? undefined : readFileSync(file);
  }

  const connectionString = `${address}?${pairs.filter((pair) => !TLS_SETTING.test(pair)).join('&')}`;
  const plain = { connectionString, ssl: false };
  const trustsSystem = setting('sslrootcert') === 'system';
  const mode = setting('sslmode') ?? (trustsSystem ? 'verify-full' : 'prefer');
  if (mode === 'disable') return [plain];

  const ca = trustsSystem ? undefined : read('sslrootcert', 'root.crt');
  const ssl = {
    ca,
    cert: read('sslcert', 'postgresql.crt'),
    key: read('sslkey', 'postgresql.key'),
    passphrase: setting('sslpassword'),
    rejectUnauthorized: ca !== undefined || trustsSystem || mode.startsWith('verify-'),
    // Anyone can get a certificate from a public authority, so there the name must match too.
    ...(ca && mode !== 'verify-full' && { checkServerIdentity: () => undefined }),
  };
  const encrypted = { connectionString, ssl };
  if (mode === 'allow') return [plain, encrypted];
  if (mode === 'prefer') return [encrypted, plain];
  // `no-verify` is pg's own word for `require`.
  if (['require', 'no-verify', 'verify-ca', 'verify-full'].includes(mode)) return [encrypted];
  throw new InputError('sslmode must be disable, allow, prefer, require, verify-ca or verify-full');
}
