export const REDACTED = '[REDACTED]';

const anyOf = (...patterns: string[]): string => `(?:${patterns.join('|')})`;

/** The ways in which something begins, as plain text of three characters or more, and its rest. */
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

/** Credentials that their issuers made recognisable. */
const SHAPES: Form[] = [
  ['sk-|sk_|rk_', '(?=[\\w-]{0,64}[A-Z\\d]|(?:ant|proj|live|test)[-_])[\\w-]{16,}'],
  ['ghp_|gho_|ghu_|ghs_|ghr_|github_pat_', '\\w{20,}'],
  ['glpat-|AIza', '[\\w-]{16,}'],
  ['xox', '[abeprs]-[\\w-]{10,}'],
  ['AKIA|ASIA', '[A-Z\\d]{16}\\b'],
  ['ya29', '\\.[\\w.-]{20,}'],
  ['npm_|hf_|gsk_|whsec_|xai-', '[A-Za-z\\d]{24,}'],
  ['eyJ', '(?<![-_]eyJ)[\\w-]{8,}\\.[\\w-]{2,}\\.[\\w.-]*'],
];

/** In JSON text a word can also begin after an escape such as `\n`. */
const WORD_START = String.raw`(?<=^|[^A-Za-z\d]|\\[nrt]|%[\dA-F]{2})`;
const SHAPED = new RegExp(WORD_START + patternOf(SHAPES), 'g');
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[^]*?(?:-----END [A-Z ]{0,40}-----|$)/g;

// Each of these keeps its first group, which says what was there, and loses the rest of its match.
const AFTER_A_LABEL = [
  // A plain word after "bearer" or "basic" is prose.
  /(\b[Bb]earer |\bBEARER )(?![A-Za-z][a-z]{0,19}(?![\w~+/=-]|\.\w))[\w.~+/=-]+/g,
  /(\bBasic )(?=[A-Za-z\d+/]+?[A-Z\d+/=])(?:[A-Za-z\d+/]{4})+[A-Za-z\d+/]{2}[A-Za-z\d+/=]{2}(?![\w=])/g,
  /(:\/\/[^\s/:@"]*:)[^\s/"]+(?=@)/g,
  /(:\/\/)[\w-]{16,}(?=@)/g,
  /([?&](?:key|sig|[\w-]{0,16}signature)=)[^\s&#"'\\]+/gi,
  /(hooks\.slack\.com\/(?:services|workflows|triggers)\/)[\w/]+/g,
  /( -u \\*["']?[\w.@-]{1,64}:)(?!\d+\s)[^\s"'\\]+/g,
  new RegExp(String.raw`(${NAME_END}>)[^<>\r\n]{1,4096}(?=<\/[\w:.-]{0,64}${NAME_END}>)`, 'gi'),
  /(\b(?:cookie|authorization): *)[^\s"'\\][^\r\n"'\\]*/gi,
];

/** `name=value`, `name: value`, `"name": "value"` and `--name value`, at any depth of escaping. */
const ASSIGNED = new RegExp(
  String.raw`(${NAME_END}(?:\\*["']?[ \t]{0,40}[:=][ \t]*|(?<=--[\w-]{1,32}) (?!-)))` +
    String.raw`(?:(\\*["'])[^]*?(?:(?<!\\)\2|$)|(?!true\b|false\b|null\b|[[{])[^\s&"'\\]*[^\s&"'\\,;}])`,
  'gi',
);

/** `text` without the credentials that can be told by their look or by the name before them. */
export function withoutCredentials(text: string): string {
  const shapeless = text.replace(PRIVATE_KEY, REDACTED).replace(SHAPED, REDACTED);
  return AFTER_A_LABEL.reduce(
    (rest, pattern) => rest.replace(pattern, `$1${REDACTED}`),
    shapeless,
  ).replace(ASSIGNED, `$1$2${REDACTED}$2`);
}

const OTHER_SIGNS: Form[] = [
  ['-----BEGIN |bearer |basic |signature=', ''],
  ['://', '[^\\s/"]*@'],
  ['key=|sig=|hooks.slack| -u ', ''],
];
const SIGN_HERE = new RegExp(
  anyOf(
    String.raw`${NAME_END}(?:$|[\\"'>]|[ \t]{0,40}[:=]|(?<=--[\w-]{1,32}) )`,
    WORD_START + patternOf(SHAPES),
    patternOf(OTHER_SIGNS),
  ),
  'iy',
);

// A regular expression is too slow to run over every message. Instead the last three characters
// are kept as a number, and a table says whether a sign of a credential can begin with them.

export const nextTrigram = (trigram: number, code: number): number =>
  ((trigram << 5) | (code & 31)) & 0x7fff;

export const SIGN_STARTS = new Uint8Array(0x8000);
for (const [starts] of [...NAMES, ...SHAPES, ...OTHER_SIGNS]) {
  for (const start of starts.split('|')) {
    SIGN_STARTS[Buffer.from(start).subarray(0, 3).reduce(nextTrigram, 0)] = 1;
  }
}

/** Whether a credential may be at the trigram of `text` that ends at `index`. */
export function isSignAt(text: string, index: number): boolean {
  SIGN_HERE.lastIndex = index - 2;
  return SIGN_HERE.test(text);
}

/** False only if `text` holds no credential and is not the name of one. */
export function mayHoldCredentials(text: string): boolean {
  for (let index = 0, trigram = 0; index < text.length; index++) {
    trigram = nextTrigram(trigram, text.charCodeAt(index));
    if (SIGN_STARTS[trigram] === 1 && isSignAt(text, index)) return true;
  }
  return false;
}

export const holdsCredentials = (text: string): boolean =>
  mayHoldCredentials(text) && withoutCredentials(text) !== text;
