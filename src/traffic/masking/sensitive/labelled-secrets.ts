import { NAME_END, NAME_SIGNS } from '../credentials.ts';
import {
  anyOf,
  endOf,
  IN_LINE,
  LINE_BREAK,
  lineBefore,
  matchAt,
  QUOTE,
  type DetectionRule,
  type SensitiveSpan,
} from './rule.ts';
import {
  type Certainty,
  type ValueExpectation,
  isPasswordName,
  isPlaceholder,
  secretAt,
} from './secret-values.ts';

const { raw } = String;
const SPACE = raw`[ \t\u00a0]{0,40}`;
const EMPHASIS = raw`(?:\*{1,2}|__?|</(?:b|strong|em|code|span|label)>)`;
/** What closes a label: `"password"`, `environ["KEY"]`, `**Password**`, `Password (prod)`. */
const CLOSE = raw`(?:${QUOTE}[\])]?|\]|\[${QUOTE}[\w.-]{1,40}${QUOTE}\](?= ?=))?${EMPHASIS}?(?: \([\w ,.-]{1,30}\)${EMPHASIS}?)?`;
/** "The password *for the staging database* is …" */
const PURPOSE = raw`(?: (?:for|of|to|on|in|at|from|that|I|we|you)(?: [^\s:=]{0,39}[^\s:=.,!?]){1,7}?(?<!\b(?:id|number|name|username|e-?mail))|, (?:which|that|by the way|as|in|if|for)[^,.\n]{0,50},)`;
const TYPE = raw`(?:[&\w.[\]<>|?', ]{1,48}?|Annotated\[[^\n]{1,100}?\])`;
const ASSIGN = anyOf(raw`:=|=>|[!=]==?(?= |["'])|\?=|\|\|=|\?\?=|=|<-(?= )`);
const COLON = raw`(?::(?!:|//)|：|%3A|\.{2,30} ?:)(?:${EMPHASIS}(?=\s))?`;
const VERB = anyOf(
  raw`(?:(?:has been|have been|was|is|got) )?(?:set|reset|changed|updated|rotated) (?:to|as)`,
  raw`(?:is|was|are|(?:will|should|must|would|might|may|could|used to) be|remains|reads)(?: (?:now|still|just|simply|currently|actually|probably|as follows|set to))?`,
  'ist|lautet|est|es|é',
);

/** A comment, or another member that stands between a name and its value. */
const BESIDE = raw`(?:\s{0,60}(?:[a-z-]{1,20}="[^"]{0,100}"|#${IN_LINE}{0,100}(?!${IN_LINE})|(?:${QUOTE})?(?:type|description|enabled)(?:${QUOTE})?[:=] ?[^,\r\n=]{1,100}?(?:,|(?=\s))))`;
/** Up to a line that holds one word, perhaps in a code block. */
const OWN_LINE = raw`${SPACE}(?:${LINE_BREAK}${SPACE}){1,2}(?:\x60{3}\w{0,12}${LINE_BREAK}${SPACE}|[->] )?(?=\S{1,400}${SPACE}(?:${LINE_BREAK}|$))(?![A-Za-z_-]{1,60}[:=])`;

interface Syntax {
  /** What stands between the label and its value. */
  between: string;
  certainty: Certainty;
  /** What the line must end with before the label's last word. */
  before?: RegExp;
  isOneWord?: boolean;
}

/** The ways in which a value follows its label. The first that yields a secret counts. */
const SYNTAXES: Syntax[] = [
  // name: DB_PASSWORD ⏎ value: X, <add key="Password" value="X">, variable "token" { default = X
  {
    between: raw`${CLOSE}(?:[,;]| \{(?:[^{}]{0,200}?\s)??)?${BESIDE}{0,3}\s{0,60}(?:--|${QUOTE})?(?:(?:Parameter)?value|default|content(?==))(?:${QUOTE})?(?:${SPACE}(?:=>|[:=])| (?=\S))${SPACE}`,
    before: /(?:name|key|variable|id|type|field)\W{1,12}[\w./ -]*$/i,
    certainty: 'assigned',
  },
  // <password>X</password>, <entry key="password">X</entry>
  {
    between: raw`(?:${QUOTE})?(?: [\w:]{1,20}=\S{2,200}?){0,3}>\s{0,40}(?:<!\[CDATA\[|(?=[^<]{1,4096}</))`,
    before: /<(?![^<>]*\b(?:label|input|button|a|div|span)\s)[\w:.-]*(?: [^<>]*["'][\w.-]*)?$/,
    certainty: 'assigned',
  },
  // <key>Password</key><string>X</string>, <td>Password</td><td>X</td>
  {
    between: raw`:?${EMPHASIS}?</(?:key|name|td|dt|th(?=>\s{0,60}<td))>\s{0,60}<(?:string|value|td|dd)>`,
    certainty: 'assigned',
  },
  // ${DB_PASSWORD:-X}
  { between: ':[-=]?', before: /\$\{[\w.]*$/, certainty: 'assigned', isOneWord: true },
  // api_key: str = "X", var token string = "X", char password[] = "X"
  {
    between: raw`(?:\??: ?${TYPE}| (?:As )?(?:string|text|n?varchar\(\d+\))|\[\d{0,4}\]| \{ get; (?:set; )?\})${SPACE}:?=${SPACE}(?:Field\((?:default=)?)?(?=\S{0,16}["'\x60])`,
    certainty: 'assigned',
  },
  // env.API_KEY || "X", getenv("API_KEY", "X"), define('DB_PASSWORD', 'X')
  {
    between: raw`${CLOSE}(?: ?(?:\|\||\?\?|\?:) ?| or | \{ |\.unwrap_or\()(?=${QUOTE})`,
    before: /[.["'][\w-]*$/,
    certainty: 'assigned',
  },
  {
    between: raw`${QUOTE},\s{0,40}(?:default ?[=:] ?)?(?=${QUOTE})`,
    before:
      /(?:env|get|set|put|add|define|fetch|header|property|config|default|fill|append)\w*\(\s*\\*["'][\w.#:-]*$/i,
    certainty: 'assigned',
  },
  // password = settings.get("DB") or "X"
  {
    between: raw`${SPACE}${ASSIGN}${SPACE}[\w$][^\r\n;,]{1,100}? (?:or|\|\||\?\?|\?:) (?=${QUOTE})`,
    certainty: 'assigned',
  },
  // user, password = "ann", "X"
  {
    between: raw` :?= ${QUOTE}[^"']{1,80}["'], (?=${QUOTE})`,
    before: /(?:^|")\s*\w+, \w*$/,
    certainty: 'assigned',
  },
  // val password by lazy { "X" }
  { between: raw` by lazy \{ (?=${QUOTE})`, certainty: 'assigned' },
  // string password{"X"}
  { between: raw`[({](?=${QUOTE})`, before: /\bstring \w*$/i, certainty: 'assigned' },
  // ["--password", "X"]
  { between: raw`${QUOTE},\s{0,40}(?=${QUOTE})`, before: /["']--[\w-]*$/, certainty: 'assigned' },
  { between: raw`${QUOTE},\s{0,40}(?=${QUOTE})`, certainty: 'near' },
  // getByLabel('Password').fill('X')
  {
    between: raw`${QUOTE}\)\.(?:fill|type|send_?keys|setValue|value ?= ?)\(?(?=${QUOTE})`,
    certainty: 'assigned',
  },
  // SET PASSWORD FOR 'ann'@'%' = 'X'
  { between: raw` FOR \S{1,100} = (?=${QUOTE})`, certainty: 'assigned' },
  // --password=X
  { between: '=', before: /(?:^|\s)-[\w.=-]*$/, certainty: 'assigned', isOneWord: true },
  // setPassword("X")
  {
    between: raw`\((?=${QUOTE}[^"']{1,200}["']\))`,
    before:
      /(?:\.|\b(?:set|with)\w*)(?:api_?|access_?|secret_?|bearer_?|client_?)?$|\b(?:BY|=) ?$/i,
    certainty: 'assigned',
  },
  // PASSWORD=X, "password": "X", apiKey := "X", 'password' => 'X', **Password:** X
  {
    between: raw`${CLOSE}${SPACE}${ASSIGN}(?!(?<=\S=) [\w-]{1,40}=)${SPACE}`,
    certainty: 'assigned',
  },
  {
    between: raw`${CLOSE}${SPACE}${COLON}${SPACE}(?:&\w{1,30} |!!\w{1,8} )?`,
    certainty: 'assigned',
  },
  // | Password | X |, unless the next line shows that this one holds the headings
  {
    between: raw`:?${CLOSE}${SPACE}[|│](?!${IN_LINE}{0,400}${LINE_BREAK}[|+: ]{0,8}---)${SPACE}(?=[^|│\n]{1,400}[|│]${SPACE}(?:${LINE_BREAK}|$|\\*"))`,
    before: /^[^|│]*[|│][^|│]*$/,
    certainty: 'said',
  },
  { between: raw`:?${CLOSE}${SPACE}[|│]${SPACE}`, certainty: 'near' },
  // --password X, ENV API_KEY X, login ann password X
  {
    between: raw`[ \t]{1,40}(?:\\${LINE_BREAK}${SPACE})?(?!-)`,
    before:
      /(?:(?:^|\s)--?(?=[a-z]|$)[\w-]*|\b(?:ENV|setx|setenv|SetEnv|#define|set -g?x|configure set|config set) +[\w.:/-]*|\blogin \S+ |^\s*require)$/,
    certainty: 'assigned',
    isOneWord: true,
  },
  // WITH PASSWORD 'X', "my password is X", "change the password to X", "Password - X"
  { between: raw` (?=[EN]?${QUOTE}|[“‘])`, certainty: 'said' },
  {
    between: raw`${CLOSE}${PURPOSE}??(?: here| now| still| today)?(?: ${VERB}|['’]s)(?::|, [\w ]{2,20},|\.{3})? |${SPACE}(?:是|为|は)[:：]?${SPACE}`,
    certainty: 'said',
  },
  {
    between: raw`${PURPOSE}?? (?:to|as) (?!(?:continue|proceed|log|sign)\b)`,
    before: /\b(?:set|reset|change|update|rotate)\w{0,4} [\w' -]*$/i,
    certainty: 'said',
  },
  { between: raw`${CLOSE}${PURPOSE}${COLON} `, certainty: 'said' },
  // "with username ann and password X", "Password → X"
  {
    between: ' ',
    before:
      /\b(?:user(?: ?name)?|login|e-?mail):? \S+ (?:and |with )(?:the )?$|\btried (?:the )?$/i,
    certainty: 'said',
  },
  { between: raw`${CLOSE} (?:→|->) |${EMPHASIS} [-–—] | [-–—] (?=${QUOTE})|\t`, certainty: 'said' },
  {
    between: raw`${CLOSE}(?: (?:[-–—→]|->|to)|,|\?(?:\s{1,4}(?:It['’]s|It is|A:))?| (?:here|again|below)[:,]?)?[ \t]{1,40}\(?`,
    certainty: 'near',
  },
  { between: raw` \(`, certainty: 'near' },
  // A part of a multipart form
  { between: raw`${QUOTE}${LINE_BREAK}{2}`, before: /form-data; name=\S*$/, certainty: 'assigned' },
  // A value on a line of its own, after a colon or under a heading.
  {
    between: raw`${CLOSE}${PURPOSE}??(?: ${VERB}:?|(?: below)?${COLON}| =)${OWN_LINE}`,
    certainty: 'said',
  },
  {
    between: raw`\*{0,2}${OWN_LINE}`,
    before: /(?:^|")[\s#*>-]*(?:[\w-]+[ _]){0,2}$/,
    certainty: 'near',
  },
];

const COMPILED = SYNTAXES.map((syntax) => ({
  ...syntax,
  pattern: new RegExp(syntax.between, 'iy'),
}));

/** Words that are labels in configuration, but plain nouns in a sentence. */
const NOUN = /^(?:secrets?|token|pass|auth|authori[sz]ation|cookies?|credentials?|bearer)$/i;

/** What follows "pass" as a verb, in Python and in the output of tests. */
const NO_PASSWORD = /[\r\n]| `|: (?:Test|\d{1,3}\b(?!\w))/y;

const BLOCK_START = new RegExp(
  raw`(?:${QUOTE})?(?:\s{1,60}value)?: {1,8}[|>][-+\d]{0,2}${SPACE}${LINE_BREAK}{1,2}([ \t]{1,80})`,
  'y',
);
const BLOCK_LINE = new RegExp(raw`[^\r\n]*?(?=[\r\n]|$|(?<!\\)"\s*[,}\]])`, 'y');
const NEXT_INDENT = new RegExp(raw`${LINE_BREAK}{1,2}([ \t]*)`, 'y');

/** A YAML block scalar: all lines that are indented as far as its first. */
function blockAt(text: string, index: number): SensitiveSpan | undefined {
  const header = matchAt(BLOCK_START, text, index);
  if (header === null) return undefined;
  const start = endOf(header);
  let end = start;
  for (let next: RegExpExecArray | null = header; next?.[1]?.startsWith(header[1] as string);) {
    end = endOf(matchAt(BLOCK_LINE, text, endOf(next)) ?? next);
    next = matchAt(NEXT_INDENT, text, end);
  }
  return isPlaceholder(text.slice(start, end)) ? undefined : { start, end, kind: 'secret' };
}

const LIST_START = new RegExp(
  raw`${CLOSE}${SPACE}[:=]${SPACE}(?:\[\s{0,60}(?=${QUOTE})|${LINE_BREAK}${SPACE}- )`,
  'y',
);
const NEXT_ITEM = new RegExp(
  raw`(?:${QUOTE})?(?:,\s{0,60}(?=${QUOTE})|${LINE_BREAK}${SPACE}- )`,
  'y',
);

/** `api_keys = ["X", "Y"]`, and the same as a YAML list. */
function listAt(text: string, index: number, isPassword: boolean): SensitiveSpan[] {
  const items: SensitiveSpan[] = [];
  for (let gap = matchAt(LIST_START, text, index); gap && items.length < 100;) {
    const item = secretAt(text, endOf(gap), { certainty: 'near', isPassword });
    if (item === undefined) break;
    items.push(item);
    gap = matchAt(NEXT_ITEM, text, item.end);
  }
  return items;
}

/** "Use X as the password", "X is my API key" */
const VALUE_FIRST =
  /(?<![^\s"])[^\s"]+"? (?:(?:is|as|that['’]s|that is|when (?:\w+ ){1,3}for) (?:my|the|your|our|its|a) (?:[\w-]+ ){0,3}|\(user(?:name)? ?[/:] ?)$/;

function readLabelled(label: RegExpExecArray, most?: Certainty): SensitiveSpan[] {
  const { input: text, 0: word } = label;
  const labelEnd = endOf(label);
  const line = lineBefore(text, label.index, 100);
  const isPassword = isPasswordName(word);
  const block = most === undefined && blockAt(text, labelEnd);
  if (block) return [block];

  const isNoun = NOUN.test(word) && /(?:^|[\s"])[A-Za-z'’]+ $/.test(line);
  if (/^pass$/i.test(word) && matchAt(NO_PASSWORD, text, labelEnd)) return [];
  for (const { pattern, before, certainty, isOneWord = false } of COMPILED) {
    const between = matchAt(pattern, text, labelEnd);
    if (between === null || before?.test(line) === false) continue;
    const isProse = isNoun && !/=|^\\*["']|:$/.test(between[0]) && !isOneWord;
    const expected: ValueExpectation = {
      certainty:
        most === 'said' && certainty === 'near' ? 'near' : (most ?? (isProse ? 'near' : certainty)),
      isPassword: isPassword && (certainty !== 'near' || !NOUN.test(word)),
      isOneWord,
    };
    const secret = secretAt(text, endOf(between), expected);
    if (secret) return [secret];
  }

  if (most === 'possible') return [];
  const first = VALUE_FIRST.exec(line);
  const earlier =
    first &&
    secretAt(text, label.index - line.length + first.index, { certainty: 'near', isPassword });
  return earlier ? [earlier] : listAt(text, labelEnd, isPassword);
}

const HARMLESS_KEY = anyOf(
  'sort|cache|idempotency|partition|primary|foreign|public|publishable|object|s3|row|routing|hash',
  'unique|dedup|lookup|issue|project|item|record|message|file|storage|lock|group|index|host|site',
);

const ABOUT = anyOf(
  'id|name|file|path|url|uri|arn|ref|env|var|type|length|policy|pattern|regex|label|field|prefix',
  'at|date|time|count|days|age|version|algorithm|encoder|error|message|hint|link|status',
);

/** Secrets that are told by a name near them. */
export const LABELLED_SECRETS: DetectionRule[] = [
  {
    signs: NAME_SIGNS,
    pattern: new RegExp(raw`${NAME_END}(?![a-z\d])`, 'iy'),
    read: (label) => readLabelled(label),
  },
  // `PASSWORD_ADMIN` and `apiKeyForSearch`, but not what only describes a credential.
  {
    signs: 'password|api|secret',
    pattern: new RegExp(
      raw`(?:password|api_?key|secret_?key)(?:_|For)(?!\w{0,24}${ABOUT}\b)\w{1,24}(?=${CLOSE} ?[:=])`,
      'iy',
    ),
    read: (label) => readLabelled(label, 'near'),
  },
  {
    signs: 'pw|pswd|psk|creds',
    pattern: /(?<![^\s"'*_/?&,-])(?:pw|pswd|psk|creds)\b/iy,
    read: (label) => readLabelled(label, /^pw|^pswd/i.test(label[0]) ? 'said' : 'near'),
  },
  // `WEATHER_KEY` and "my key". In JSON, a hash under such a name is mostly an id.
  {
    signs: 'key|pat',
    pattern: new RegExp(
      raw`(?:key(?<!["']key|${HARMLESS_KEY}[-_ ]?key)|(?<![a-z])pat)\b(?!${QUOTE}: ?${QUOTE}[\da-f]{1,64}${QUOTE})`,
      'iy',
    ),
    read: (label) => readLabelled(label, 'possible'),
  },
];
