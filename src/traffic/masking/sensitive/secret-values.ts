import { isCredentialName } from '../credentials.ts';
import { isComment, isDescription, isGrammar } from './ordinary-words.ts';
import { anyOf, endOf, matchAt, QUOTE, type SensitiveSpan } from './rule.ts';

/**
 * How surely a syntax announces a secret, which decides what passes for one.
 * - `assigned`: anything but a placeholder, a reference or a remark (`password=X`).
 * - `said`: also no word that describes it ("the password is X").
 * - `near`: only what is no word at all ("password X").
 */
export type Certainty = 'assigned' | 'said' | 'near';

interface ValueExpectation {
  certainty: Certainty;
  /** People choose passwords, so these may be words, numbers or phrases. Keys are none of those. */
  isPassword?: boolean;
  /** A shell ends a value at the first space. */
  isOneWord?: boolean;
}

/** Nothing longer is judged: it is a secret. That also keeps the search linear. */
const LONGEST_JUDGED = 160;

const PLACEHOLDER = new RegExp(
  `^${anyOf(
    String.raw`[$#]?\{\{.*|[$#]\{[\w.]+(?:[}:[(].*)?|\$\([a-z].*|\{[A-Za-z_.]*(?:[[(].*)?\}?|<%.*`,
    String.raw`\$(?:env:)?[A-Z_][A-Z\d_]*|\$[a-z_]+|\$\d|%\w+%|%(?:\(\w+\))?[sdvq]|:[a-z_]+`,
    String.raw`<[A-Za-z_ .-]+>?|\[[A-Za-z_ -]+\]?|[xX]{3,}|[\W_]{1,3}|[*•●._#-]+`,
    String.raw`[a-z]{2,4}[-_]|[\w-]{0,12}(?:\.{3}|…|\*{4,}|x{6,})\w{0,4}|REDACTED|[A-Z_]+_HERE`,
    String.raw`(?:[a-z]{2,4}-)?(?:[Yy]our|YOUR|[Ii]nsert|INSERT|[Rr]eplace|REPLACE)[-_ A-Z][A-Za-z_ -]*`,
    String.raw`(?:~|\.{1,2}|/(?:etc|home|run|var|opt|usr|tmp|root|app|path|Users))/[\w./-]*`,
    String.raw`[~^v]?\d{1,3}\.\d{1,3}\.\d{1,3}|[\w./-]+\.(?:[jt]sx?|py|go|json|ya?ml|txt|pem|env|md)|HTTP/\d.*`,
    String.raw`(?:https?|op|vault)://[^@]*|arn:aws:.*`,
  )}$`,
);

const CODE = new RegExp(
  `^${anyOf(
    String.raw`(?:self|this|process|os|env|ENV|import|config|cfg|conf|settings|args|opts|options|params|props|req|request|res|response|data|user|var|local|secrets|System|z)(?:\??\.[A-Za-z_]\w*)+(?:[([!].*)?`,
    String.raw`[$@]?[A-Za-z_]{2,}(?:\d{1,3}[A-Za-z]*(?=\([a-z_]+\)))?(?:(?:\.|::|->)[A-Za-z_]\w*)*[([](?:[)\]]?|[a-z_.]+[)\]]*|\)\.[a-z].*|\d+[)\]])`,
    String.raw`[A-Z]+(?:_[A-Z]+)+|\([a-z]+\)|[a-z_]\w*(?:\.[A-Za-z_]\w+)+\(.*|(?:[a-z_]+\.)+password\.[a-z]+|![A-Z][a-z]+|!(?:secret|vault)|[([{]+|[a-z]\w*\(\{|\{?\}[,)].*|\S*\]\((?:[#./]|\w+[:/]).*|[a-z]+\]\[.*`,
  )}$`,
);

/** `apiKey`, `db_password` and `account.token` name a variable that holds the secret. */
const isVariable = (word: string): boolean =>
  /^[$@]?[A-Za-z_.>-]+$/.test(word) && isCredentialName(word);

export const isPlaceholder = (value: string): boolean =>
  value === '' || (value.length <= LONGEST_JUDGED && PLACEHOLDER.test(value));

const WORD = /^(?:\p{Lu}?\p{Ll}+|\p{Lu}+|\p{Lo}+)(?:[-/'’](?:\p{Lu}?\p{Ll}+|\p{Lu}+))*[!?:]*$/u;
const QUANTITY = /^[$€£~<>#v]?\d[\d.,:/-]*(?:[-+%]|-?[a-z]{1,10})?$/;
const TERM = /^(?:[a-z]+(?:[_.][a-z]+)+|[A-Za-z]{2,}(?:\(s\)))$/i;
const STANDARD =
  /^(?:sha|aes|rsa|rfc|hs|rs|es|utf|base|oauth|pbkdf|ed|sec[pt])-?\d{1,5}(?:url|[kr]1)?(?:[-.][a-z\d]{1,9})?$/i;
const CAMEL_CASE = /^[A-Za-z][a-z]+(?:[A-Z][a-z]{2,})+$/;

export const isHarmless = (word: string): boolean =>
  isPlaceholder(word) || CODE.test(word) || STANDARD.test(word);

/** Whether a word is neither language nor a quantity, and so must be somebody's choice or random. */
function looksSecret(word: string, isPassword: boolean): boolean {
  if (/^\d+$/.test(word))
    return isPassword ? /^(?!(?:19|20)\d\d$)\d{4}/.test(word) : word.length > 15;
  if (word.length < (isPassword ? 5 : 7) || isComment(word)) return false;
  if (/^[a-z]{21,}$/i.test(word)) return !CAMEL_CASE.test(word);
  if (WORD.test(word) || TERM.test(word) || (word.length < 16 && QUANTITY.test(word))) return false;
  return !CAMEL_CASE.test(word) && !/^-|^[\w-]+[=:]$/.test(word);
}

const STRING_PREFIX = String.raw`(?:(?:(?:new )?Sec(?:ret|ure)(?:Str(?:ing)?)?(?:::new)?|(?:\w{1,12}[._])?hash(?:pw|Sync|_password)?|crypt|md5|MD5|PASSWORD|String::from|Some|\[\]byte|Buffer\.from|base64\.b64decode|atob|aws\.String|new String)\(|ConvertTo-SecureString |\((?=\s)\s{1,40}|[rbufNEL@$])?`;
const QUOTED = new RegExp(
  String.raw`${STRING_PREFIX}(?:((?:\\{0,7}"){3}|'{3}|${QUOTE})([^]*?)(?:(?<!\\)\1(?![A-Za-z\d])|$)|[“‘„«「]([^\n“”’»」]{1,200})[”’“»」])`,
  'dy',
);

/** What follows a quotation mark that ends a text, as in `input("Password: ")`. */
const AFTER_A_TEXT =
  /^(?:[ \t]*[\r\n]|\s+[^\w\s]|\s*$|[,;:)\]}>]+(?:\s|$|\\*["{])|[+.,]\s*[\w$.]*\s*(?:[+.,]\s*$|[);]+(?:\s|$)))/;

/** A bare value may hold `&`, `;`, `,` and quotation marks, unless something else begins there. */
const BARE_END = new RegExp(
  anyOf(
    String.raw`\s|$|[，。；、]|です|</|<br|\]\]>|${QUOTE}(?![A-Za-z\d])|\\{1,7}"|(?<=[([{=:])["']`,
    String.raw`(?:&|&amp;|\\u0026)[a-z][\w.[\]-]{0,30}=(?!=)|[;,][A-Za-z][A-Za-z_ ]{2,30}=|&&\s`,
  ),
  'g',
);
const OPENER_OF: Record<string, string> = { ')': '(', ']': '[', '}': '{' };

function bareEnd(text: string, start: number): number {
  let end = matchAt(BARE_END, text, start)?.index ?? start;
  const word = text.slice(start, end);
  // Punctuation and brackets at the end belong to the sentence or the code around the value.
  for (let left = 6; left > 0 && end > start; left--, end--) {
    const last = text.charAt(end - 1);
    const opener = OPENER_OF[last];
    if (opener ? word.includes(opener) : !'.,;:|'.includes(last)) break;
  }
  return end;
}

const NEXT_WORD = / (?![-#(<|\\/.[{–—]|&&|[\w.-]{1,40}[=:])(?=\S)/y;
const MOST_WORDS = 24;

/** The further words of a value that is written without quotes, up to the end of its clause. */
function wordsAfter(text: string, first: number): { words: string[]; end: number } {
  const words: string[] = [];
  let end = first;
  while (words.length < MOST_WORDS && matchAt(NEXT_WORD, text, end)) {
    const near = text.slice(end + 1, end + 42);
    const length = bareEnd(near, 0);
    if (length === 0 || length > 40) break;
    words.push(near.slice(0, length));
    end += 1 + length;
  }
  return { words, end };
}

/** Where a bare secret ends whose first word is `word` and ends at `end`, if it is a secret. */
function secretEnd(
  text: string,
  word: string,
  end: number,
  expected: ValueExpectation,
): number | false {
  const { certainty, isPassword = false, isOneWord = false } = expected;
  if (word.length > LONGEST_JUDGED) return end;
  if (isHarmless(word)) return false;
  const isCode = /[._$]/.test(word) || /^[,;)]/.test(text.charAt(end));
  if (isCode && isVariable(word)) return false;

  const isOdd = looksSecret(word, isPassword);
  if (certainty === 'near' || (certainty === 'said' && (isOdd || !isPassword))) return isOdd && end;
  if (isOneWord) return !isComment(word) && end;

  const rest = wordsAfter(text, end);
  const isSentence = rest.words.some(isGrammar);
  if (isOdd) return isPassword && !isSentence ? rest.end : end;
  const plain = word.replace(/[!?:]+$/, '');
  const isPhrase = rest.words.length >= 3 && !isSentence && !isDescription(plain);
  if (isGrammar(plain) && rest.words.length > 0) return false;
  if (isPhrase && isPassword && !QUANTITY.test(word)) return rest.end;
  if (isComment(plain) || isGrammar(plain)) return false;
  if (QUANTITY.test(word) && (!isPassword || rest.words.length > 0)) return false;
  if (certainty === 'said') {
    if (isDescription(plain) || isVariable(plain)) return false;
    if (
      rest.words.length === 0 ||
      /^(?:and|but|so|if|please|now|today|yesterday|again|too|btw|lol|thanks)$/.test(
        rest.words[0] ?? '',
      )
    )
      return end;
    return !isSentence && rest.words.some((next) => /\d/.test(next)) && rest.end;
  }
  if (/^[a-z]{4,}ed$/i.test(plain)) return false;
  if (isPassword) return rest.end;
  const isTight = text.charAt(end - word.length - 1) === '=';
  return (isTight || (rest.words.length === 0 && word.length > 3)) && end;
}

function isQuotedSecret(
  value: string,
  { certainty, isPassword = false }: ValueExpectation,
): boolean {
  if (isPlaceholder(value)) return false;
  if (value.length > LONGEST_JUDGED) return true;
  if (certainty === 'assigned')
    return !/^(?:include|omit|same-origin|none|string|bearer ?)$/i.test(value);
  if (isPassword && certainty === 'said') return !isComment(value);
  return !value.includes(' ') && looksSecret(value, isPassword) && !CODE.test(value);
}

const EMPHASIS =
  /(\*\*|__|\*)(?=[^\s*])([^\r\n]{1,160}?)\1(?![^\s.,;:)|"\\<])|<(?:code|b|strong)>([^<]{1,160})</dy;
const SCHEME = /(?:bearer|basic|token|api-?key|bot) +(?=\S)/iy;

/** These can be too long to be judged, and are still no secret. */
const LINK_OR_QUOTATION = /https?:\/\/|["'](?=[^"']{160})\S{0,40}\s/y;

/** The secret that begins at `index`, without its quotation marks, or nothing if that is none. */
export function secretAt(
  text: string,
  index: number,
  expected: ValueExpectation,
): SensitiveSpan | undefined {
  if (expected.certainty !== 'assigned' && matchAt(LINK_OR_QUOTATION, text, index))
    return undefined;
  const wrapped = matchAt(QUOTED, text, index) ?? matchAt(EMPHASIS, text, index);
  const inside = wrapped?.indices?.[2] ?? wrapped?.indices?.[3];
  const scheme = expected.isPassword ? null : matchAt(SCHEME, text, inside?.[0] ?? index);
  const start = scheme ? endOf(scheme) : (inside?.[0] ?? index);
  if (inside) {
    const [opened, end] = inside;
    if (AFTER_A_TEXT.test(text.slice(opened, Math.min(end, opened + LONGEST_JUDGED))))
      return undefined;
    if (!isQuotedSecret(text.slice(start, end), expected)) return undefined;
    return { start, end, kind: 'secret' };
  }
  const wordEnd = bareEnd(text, start);
  const end = secretEnd(text, text.slice(start, wordEnd), wordEnd, expected);
  return end === false ? undefined : { start, end, kind: 'secret' };
}

export const isPasswordName = (name: string): boolean =>
  /pass|pw|kennwort|wachtwoord|contraseña|senha|phrase|cv[vc]|otp|[^ -~]/i.test(name);

/** Whether a table's cell holds what its heading announces, rather than a remark. */
export function isSecretCell(heading: string, value: string): boolean {
  if (isPlaceholder(value) || isComment(value) || isGrammar(value)) return false;
  if (/^pass$/i.test(heading) || !isPasswordName(heading))
    return !value.includes(' ') && looksSecret(value, false);
  return !isDescription(value) && !value.split(' ').some(isGrammar);
}
