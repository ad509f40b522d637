import type { HeaderValues } from '../../support/http/headers.ts';
import type { Finding } from '../../model/finding.ts';
import { isCredentialName, REDACTED } from '../../traffic/masking/credentials.ts';

/** Longer than a scheme's name, such as `Bearer`. */
const SECRET_PART = /[^\s;=]{7,}/g;
const MIN_START_LENGTH = 4;

/** A long value is shown cut short, which may be in the middle of a secret. */
function withoutSecret(text: string, secret: string): string {
  let rest = text.replaceAll(secret, REDACTED);
  if (!rest.includes('…')) return rest;
  for (let length = secret.length - 1; length >= MIN_START_LENGTH; length--) {
    rest = rest.replaceAll(`${secret.slice(0, length)}…`, `${REDACTED}…`);
  }
  return rest;
}

/** Servers quote the request in their answers, and reports end up in pull requests. */
export function withoutHeaderSecrets(text: string, headers: HeaderValues = {}): string {
  return Object.entries(headers)
    .flatMap(([name, value]) => (isCredentialName(name) ? (value.match(SECRET_PART) ?? []) : []))
    .reduce(withoutSecret, text);
}

export function findingWithoutSecrets(finding: Finding, headers?: HeaderValues): Finding {
  const { message, actual } = finding;
  return {
    ...finding,
    message: withoutHeaderSecrets(message, headers),
    ...(actual !== undefined && { actual: withoutHeaderSecrets(actual, headers) }),
  };
}
