import { join } from 'node:path';
import { nkeys } from '@nats-io/transport-node';
import { run } from './cli.ts';
import { folderWith } from './folder.ts';
import { startNats } from './nats.ts';

type KeyPair = ReturnType<typeof nkeys.createUser>;

const encoded = (value: unknown) => Buffer.from(JSON.stringify(value)).toString('base64url');

function jwt(issuer: KeyPair, subject: KeyPair, nats: object): string {
  const [iss, sub] = [issuer.getPublicKey(), subject.getPublicKey()];
  const header = encoded({ typ: 'JWT', alg: 'ed25519-nkey' });
  const signed = `${header}.${encoded({ iss, sub, nats: { ...nats, version: 2 } })}`;
  return `${signed}.${Buffer.from(issuer.sign(Buffer.from(signed))).toString('base64url')}`;
}

const block = (name: string, text: string) =>
  `-----BEGIN ${name}-----\n${text}\n------END ${name}------\n`;

/** A nats-server that takes only TLS and a user's JWT. All its keys are made for this test. */
export async function startSecureNats(certified = 'IP:127.0.0.1') {
  const [operator, user] = [nkeys.createOperator(), nkeys.createUser()];
  const [system, account] = [nkeys.createAccount(), nkeys.createAccount()];
  const unlimited = { subs: -1, data: -1, payload: -1 };
  const limits = { ...unlimited, conn: -1, disk_storage: -1, streams: -1, consumer: -1 };
  const cwd = folderWith({
    'user.creds':
      block('NATS USER JWT', jwt(account, user, { type: 'user', ...unlimited })) +
      block('USER NKEY SEED', Buffer.from(user.getSeed()).toString()),
    'nats.conf': {
      operator: jwt(operator, operator, { type: 'operator' }),
      system_account: system.getPublicKey(),
      resolver: 'MEMORY',
      resolver_preload: {
        [system.getPublicKey()]: jwt(operator, system, { type: 'account' }),
        [account.getPublicKey()]: jwt(operator, account, { type: 'account', limits }),
      },
    },
  });
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=nats';
  const output = `-addext subjectAltName=${certified} -keyout key.pem -out ca.pem`;
  await run('openssl', `${request} ${output}`.split(' '), { cwd });
  const at = (name: string) => join(cwd, name);
  const tls = ['--tls', '--tlscert', at('ca.pem'), '--tlskey', at('key.pem')];
  const { url } = await startNats(['-c', at('nats.conf'), ...tls]);
  return { url, credsFile: at('user.creds'), caFile: at('ca.pem') };
}
