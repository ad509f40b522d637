export const REDACTED = '[REDACTED]';

const anyOf = (...patterns: string[]): string => `(?:${patterns.join('|')})`;

/** A token that pages through a list or belongs to a language model opens nothing. */
const HARMLESS_TOKEN =
  '(?:page|paging|pagination|next|continuation|cursor|progress|max|per|first|stop|eos|bos|pad)';
const KEY_KIND =
  '(?:api|access|secret|private|signing|encryption|master|account|subscription|auth|ssh|session)';

/** How the name of a credential ends. `maxTokens`, `tokenCount` and `sortKey` end otherwise. */
const NAME_END = `${anyOf(
  `token(?<!${HARMLESS_TOKEN}[-_ ]?token)`,
  'tokens(?<=(?:access|refresh|auth|api|bearer)[-_ ]?tokens)',
  `key(?<=${KEY_KIND}[-_ .]?key)s?`,
  'pass(?:words?|wd|phrase|code|(?<![a-z]pass))',
  'secrets?',
  'credentials?',
  'cookies?',
  'auth(?:ori[sz]ation)?',
  'pwd',
  'jwt',
)}(?:[-_ ]?(?:hash|confirm|confirmation|value|string|base|header))?\\d{0,2}`;

const CREDENTIAL_NAME = new RegExp(`${NAME_END}$`, 'i');

export const isCredentialName = (name: string): boolean => CREDENTIAL_NAME.test(name);

/** Credentials that their issuers made recognisable: how each begins, and how it goes on. */
const SHAPES: [start: string, rest: string][] = [
  ['[sr]k[-_](?=[\\w-]{16})', '(?=[\\w-]{0,64}[A-Z\\d]|(?:ant|proj|live|test)[-_])[\\w-]+'],
  ['gh[pousr]_', '\\w{20,}'],
  ['github_pat_', '\\w{20,}'],
  ['glpat-', '[\\w-]{16,}'],
  ['xox[abeprs]-', '[\\w-]{10,}'],
  ['A[KS]IA', '[A-Z\\d]{16}\\b'],
  ['AIza', '[\\w-]{30,}'],
  ['ya29\\.', '[\\w.-]{20,}'],
  ['(?:npm|hf|gsk|whsec)_', '[A-Za-z\\d]{24,}'],
  ['xai-', '[A-Za-z\\d]{24,}'],
  ['eyJ', '(?<!-eyJ|_eyJ)[\\w-]{8,}\\.[\\w-]{2,}\\.[\\w.-]*'],
];

/** In JSON text a word can also begin after an escape such as `\n`. */
const WORD_START = String.raw`(?<=^|[^A-Za-z\d]|\\[nrt]|%[\dA-F]{2})`;
const SHAPED = new RegExp(WORD_START + anyOf(...SHAPES.map((parts) => parts.join(''))), 'g');
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[^]*?(?:-----END [A-Z ]{0,40}-----|$)/g;

// Each of these keeps its first group, which says what was there, and loses the rest of its match.
const AFTER_A_LABEL = [
  // A plain word after "bearer" or "basic" is prose.
  /(\b[Bb]earer |\bBEARER )(?![A-Za-z][a-z]{0,19}(?![\w~+/=-]|\.\w))[\w.~+/=-]+/g,
  /(\bBasic )(?=[A-Za-z\d+/]+?[A-Z\d+/=])(?:[A-Za-z\d+/]{4})+[A-Za-z\d+/]{2}[A-Za-z\d+/=]{2}(?![\w=])/g,
  /(:\/\/[^\s/:@"]*:)[^\s/"]+(?=@)/g,
  /(:\/\/)[\w-]{16,}(?=@)/g,
  /([?&](?:key|sig|[\w-]{0,16}signature)=)[^\s&#"'\\]+/gi,
  /(\b(?:cookie|authorization): *)[^\s"'\\][^\r\n"'\\]*/gi,
];

/** `name=value`, `name: value`, `"name": "value"` and `--name value`, at any depth of escaping. */
const ASSIGNED = new RegExp(
  String.raw`(${NAME_END}(?:\\*["']? ?[:=] *|(?<=--[\w-]{1,32}) (?!-)))` +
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

const SIGNS = new RegExp(
  anyOf(
    String.raw`${NAME_END}(?:[\\"']| ?[:=]|(?<=--[\w-]{1,32}) )`,
    ...SHAPES.map(([start]) => start),
    '-----BEGIN ',
    'bearer ',
    'basic ',
    String.raw`://[^\s/"]*@`,
    '[?&](?:key|sig)=',
    'signature=',
  ),
  'i',
);

/** False only if there is no credential in this text, or in the value of which it is the JSON. */
export const mayHoldCredentials = (text: string): boolean => SIGNS.test(text);
