import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';

const DEBIAN = '/usr/lib/postgresql';

function programs(): string {
  if (!existsSync(DEBIAN)) return execFileSync('pg_config', ['--bindir']).toString().trim();
  return join(DEBIAN, readdirSync(DEBIAN).sort().at(-1)!, 'bin');
}

/** PostgreSQL refuses to run as root. */
function owner(): { uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return {};
  const id = (flag: string) => Number(execFileSync('id', [flag, 'postgres']));
  return { uid: id('-u'), gid: id('-g') };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** A PostgreSQL server of its own on loopback. `remove` it when done. Only a benchmark needs `fsync`. */
export async function startPostgres({ fsync = false } = {}) {
  const [bin, user, port] = [programs(), owner(), await freePort()];
  const folder = mkdtempSync(join(tmpdir(), 'agent-pact-postgres-'));
  if (user.uid) chownSync(folder, user.uid, user.gid!);
  const options = { ...user, cwd: folder, stdio: 'ignore' as const };
  const setup = ['-D', folder, '-U', 'broker', '-A', 'trust', '-E', 'UTF8', '--no-sync'];
  execFileSync(join(bin, 'initdb'), setup, options);
  const url = `postgres://broker@127.0.0.1:${port}/postgres`;
  let server: ReturnType<typeof spawn> | undefined;
  let databases = 0;

  async function query(sql: string, database = url) {
    const client = new pg.Client(database);
    await client.connect();
    await client.query(sql).finally(() => client.end());
  }

  async function start() {
    const flags = ['-D', folder, '-p', String(port), '-h', '127.0.0.1', '-k', folder];
    server = spawn(join(bin, 'postgres'), [...flags, `--fsync=${fsync}`], options);
    while (
      !(await query('select').then(
        () => true,
        () => false,
      ))
    ) {
      if (server.exitCode !== null) throw new Error('PostgreSQL did not start');
      await sleep(50);
    }
  }

  /** Stops it as a crash would. */
  async function stop() {
    if (server?.kill('SIGQUIT')) await once(server, 'exit');
    server = undefined;
  }

  await start();
  return {
    /** The data folder, whose settings count from the next start. */
    folder,
    url,
    query,
    start,
    stop,
    /** The URL of an empty database. It is a schema, which is many times quicker to make. */
    async createDatabase() {
      const name = `broker_${++databases}`;
      await query(`create schema ${name}`);
      return `${url}?options=-csearch_path%3D${name}`;
    },
    async remove() {
      await stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
