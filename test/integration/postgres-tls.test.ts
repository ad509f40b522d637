import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, chownSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { openPostgres } from '../../src/broker/server/store/postgres.ts';
import { startPostgres } from '../support/postgres.ts';

const IS_ENCRYPTED = 'select ssl::text from pg_stat_ssl where pid = pg_backend_pid()';

const server = await startPostgres();
afterAll(() => server.remove());

function selfSigned(name: string): string {
  const [key, certificate] = ['key', 'crt'].map((end) => join(server.folder, `${name}.${end}`));
  const kind = '-x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=localhost';
  const flags = ['req', ...kind.split(' '), '-keyout', key, '-out', certificate];
  execFileSync('openssl', flags, { stdio: 'ignore' });
  const { uid, gid } = statSync(server.folder);
  chownSync(key, uid, gid);
  return certificate;
}
const roots = { none: '', own: selfSigned('server'), other: selfSigned('other') };

async function byBroker(url: string): Promise<string> {
  const engine = openPostgres(url);
  try {
    const connection = await engine.acquire();
    const [{ ssl }] = await connection.query(IS_ENCRYPTED).finally(() => connection.release());
    return ssl;
  } catch {
    return 'refused';
  } finally {
    await engine.close();
  }
}

const byPsql = (url: string): string =>
  spawnSync('psql', ['-XAtc', IS_ENCRYPTED, url], { encoding: 'utf8' }).stdout.trim() || 'refused';

const MODES = ['', 'disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];

describe.each([
  ['has no TLS', '', 'refused'],
  ['offers TLS', 'ssl = on\n', 'true'],
])('a server that %s', (_name, line, whenRequired) => {
  beforeAll(async () => {
    await server.stop();
    appendFileSync(join(server.folder, 'postgresql.conf'), line);
    await server.start();
  });

  test.each(MODES)('is met as by psql, with sslmode=%s', async (mode) => {
    for (const host of ['localhost', '127.0.0.1']) {
      for (const root of Object.values(roots)) {
        const query = [mode && `sslmode=${mode}`, root && `sslrootcert=${root}`].filter(Boolean);
        const url = `${server.url.replace('127.0.0.1', host)}?${query.join('&')}`;
        expect(await byBroker(url), url).toBe(byPsql(url));
      }
    }
  });

  test('is asked for TLS by PGSSLMODE too', async () => {
    vi.stubEnv('PGSSLMODE', 'require');
    expect(await byBroker(server.url).finally(() => vi.unstubAllEnvs())).toBe(whenRequired);
  });
});

test('a misspelt sslmode is refused', () => {
  expect(() => openPostgres(`${server.url}?sslmode=required`)).toThrow('sslmode must be');
});
