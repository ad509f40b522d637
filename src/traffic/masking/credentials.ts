import { anyOf } from './sensitive/rule.ts';

export const REDACTED = '[REDACTED]';

/** The ways in which something begins, as plain text, and its rest. */
type Form = [starts: string, rest: string];

const patternOf = (forms: Form[]): string =>
  anyOf(...forms.map(([starts, rest]) => anyOf(starts) + rest));

/** A token that pages through a list or belongs to a language model opens nothing. */
const HARMLESS_TOKEN =
  '(?:page|paging|pagination|next|continuation|cursor|progress|max|(?<![a-z])per|first|stop|eos|bos|unexpected)';
const KEY_KIND = anyOf(
  'api|access|secret|private|signing|encryption|master|account|subscription|auth|ssh|session',
  'licen[cs]e|service[-_]?role|(?<![a-z])priv|consumer|hmac|(?<![a-z])aes|jwt|shared|recovery',
  'openai|anthropic|gemini|stripe|azure|mistral|cohere|sendgrid|mailgun|functions',
);

/** The last word of a credential's name. `maxTokens`, `tokenCount` and `sortKey` end otherwise. */
const NAMES: Form[] = [
  ['token', `(?<!${HARMLESS_TOKEN}[-_ ]?token)`],
  ['tokens', '(?<=(?:access|refresh|auth|api|bearer)[-_ ]?tokens)'],
  ['key', `(?<=${KEY_KIND}[-_ .]?key)s?`],
  ['password|secret|credential|cookie', 's?'],
  ['passwd|passphrase|passcode|pwd|jwt|auth|authorization|authorisation|bearer|cvv|cvc', ''],
  ['passwort|kennwort|wachtwoord|mot de passe|contraseña|senha|пароль|密码|パスワード', ''],
  ['seed|recovery', '[-_ ]?phrase'],
  ['pass', '(?<=(?:^|[^a-z]|db|user|admin|smtp|mail|ftp|require|store|key|ssh|root)pass)'],
  ['otp', '(?<![a-z]{2}otp)'],
];
const NAME_SUFFIX = anyOf(
  'hash|confirm|confirmation|value|string|base|header|plain|b64|base64',
  'prod|production|staging|dev|test|live|old|new',
);

/** A pattern for the end of a credential's name, and the words with which it can begin. */
export const NAME_END = `${patternOf(NAMES)}(?:[-_ ]?${NAME_SUFFIX})?(?:_?\\d{1,2})?`;
export const NAME_SIGNS = NAMES.map(([starts]) => starts).join('|');

const CREDENTIAL_NAME = new RegExp(`${NAME_END}$`, 'i');

export const isCredentialName = (name: string): boolean => CREDENTIAL_NAME.test(name);
