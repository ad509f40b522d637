// A CI job proves which repository it runs for with an OIDC token, and so needs no stored secret.

import { isSuccess, openRequest, parseUrl } from '../../support/http/client.ts';
import { InputError, messageOf } from '../../support/input-error.ts';
import { isObject, jsonOrText } from '../../support/json.ts';
import { readWithin } from '../../support/read-stream.ts';

const TIMEOUT_MS = 30_000;
/** GitHub's tokens last five minutes, and a command may wait for longer. */
const REUSE_MS = 60_000;

async function askGitHub(address: string, secret: string, audience: string): Promise<string> {
  const url = parseUrl('ACTIONS_ID_TOKEN_REQUEST_URL', address);
  url.searchParams.set('audience', audience);
  const response = await openRequest(url, {
    method: 'GET',
    headers: { authorization: `Bearer ${secret}` },
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const answer = jsonOrText(String(await readWithin(response, 1)));
  if (!isSuccess(response.statusCode)) throw new Error(`it answered ${response.statusCode}`);
  if (isObject(answer) && typeof answer.value === 'string') return answer.value;
  throw new Error('its answer holds none');
}

/** Gives the Authorization header of a job of GitHub Actions that may ask for tokens. */
export function gitHubAuthorization(audience: string): (() => Promise<string>) | undefined {
  const { ACTIONS_ID_TOKEN_REQUEST_URL: address, ACTIONS_ID_TOKEN_REQUEST_TOKEN: secret } =
    process.env;
  if (!address || !secret) return undefined;
  let latest: { header: Promise<string>; until: number } | undefined;
  return () => {
    if (latest && Date.now() < latest.until) return latest.header;
    const header = askGitHub(address, secret, audience).then(
      (token) => `Bearer ${token}`,
      (error: unknown) => {
        latest = undefined;
        throw new InputError(`GitHub Actions gave no OIDC token: ${messageOf(error)}`);
      },
    );
    latest = { header, until: Date.now() + REUSE_MS };
    return header;
  };
}
