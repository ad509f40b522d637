import { NAME_END, NAME_SIGNS } from '../credentials.ts';
import { secretsNear } from './nearby-secrets.ts';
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
import { type Certainty, isPasswordName, isPlaceholder, secretAt } from './secret-values.ts';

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
const HEADING = /(?:^|")[\s#*>-]*(?:[\w-]+[ _]){0,2}$/;

interface Syntax {
  /** What stands between the label and its value. */
  between: string;
  certainty?: Certainty;
  /** What the line must end with before the label's last word. */
  before?: RegExp;
  isOneWord?: boolean;
}

/** The ways to give a label any value, even a plain word. The first that yields a secret counts. */
const SYNTAXES: Syntax[] = [
  // name: DB_PASSWORD ⏎ value: X, <add key="Password" value="X">, variable "token" { default = X
  {
    between: raw`${CLOSE}(?:[,;]| \{(?:[^{}]{0,200}?\s)??)?${BESIDE}{0,3}\s{0,60}(?:--|${QUOTE})?(?:(?:Parameter)?value|default|content(?==))(?:${QUOTE})?(?:${SPACE}(?:=>|[:=])| (?=\S))${SPACE}`,
    before: /(?:name|key|variable|id|type|field)\W{1,12}[\w./ -]*$/i,
  },
  // <password>X</password>, <entry key="password">X</entry>
  {
    between: raw`(?:${QUOTE})?(?: [\w:]{1,20}=\S{2,200}?){0,3}>\s{0,40}(?:<!\[CDATA\[|(?=[^<]{1,4096}</))`,
    before: /<(?![^<>]*\b(?:label|input|button|a|div|span)\s)[\w:.-]*(?: [^<>]*["'][\w.-]*)?$/,
  },
  // <key>Password</key><string>X</string>, <td>Password</td><td>X</td>
  {
    between: raw`:?${EMPHASIS}?</(?:key|name|td|dt|th(?=>\s{0,60}<td))>\s{0,60}<(?:string|value|td|dd)>`,
  },
  // ${DB_PASSWORD:-X}
  { between: ':[-=]?', before: /\$\{[\w.]*$/, isOneWord: true },
  // api_key: str = "X", var token string = "X", char password[] = "X"
  {
    between: raw`(?:\??: ?${TYPE}| (?:As )?(?:string|text|n?varchar\(\d+\))|\[\d{0,4}\]| \{ get; (?:set; )?\})${SPACE}:?=${SPACE}(?:Field\((?:default=)?)?(?=\S{0,16}["'\x60])`,
  },
  // env.API_KEY || "X", getenv("API_KEY", "X"), define('DB_PASSWORD', 'X'), ["--password", "X"]
  {
    between: raw`${CLOSE}(?: ?(?:\|\||\?\?|\?:) ?| or | \{ |\.unwrap_or\()(?=${QUOTE})`,
    before: /[.["'][\w-]*$/,
  },
  {
    between: raw`${QUOTE},\s{0,40}(?:default ?[=:] ?)?(?=${QUOTE})`,
    before:
      /(?:env|get|set|put|add|define|fetch|header|property|config|default|fill|append)\w*\(\s*\\*["'][\w.#:-]*$|["']--[\w-]*$/i,
  },
  // password = settings.get("DB") or "X", SET PASSWORD FOR 'ann'@'%' = 'X'
  {
    between: raw`(?:${SPACE}${ASSIGN}${SPACE}[\w$][^\r\n;,]{1,100}? (?:or|\|\||\?\?|\?:)| FOR \S{1,100} =| by lazy \{) (?=${QUOTE})`,
  },
  // user, password = "ann", "X"
  { between: raw` :?= ${QUOTE}[^"']{1,80}["'], (?=${QUOTE})`, before: /(?:^|")\s*\w+, \w*$/ },
  // getByLabel('Password').fill('X')
  { between: raw`${QUOTE}\)\.(?:fill|type|send_?keys|setValue|value ?= ?)\(?(?=${QUOTE})` },
  // --password=X
  { between: '=', before: /(?:^|\s)-[\w.=-]*$/, isOneWord: true },
  // setPassword("X"), string password{"X"}
  {
    between: raw`[({](?=${QUOTE}[^"']{1,200}["'][)}])`,
    before:
      /(?:\.|\b(?:set|with)\w*)(?:api_?|access_?|secret_?|bearer_?|client_?)?$|\b(?:BY|=) ?$|\bstring \w*$/i,
  },
  // PASSWORD=X, "password": "X", apiKey := "X", 'password' => 'X', **Password:** X
  { between: raw`${CLOSE}${SPACE}${ASSIGN}(?!(?<=\S=) [\w-]{1,40}=)${SPACE}` },
  { between: raw`${CLOSE}${SPACE}${COLON}${SPACE}(?:&\w{1,30} |!!\w{1,8} )?` },
  // | Password | X |, unless the next line shows that this one holds the headings
  {
    between: raw`:?${CLOSE}${SPACE}[|│](?!${IN_LINE}{0,400}${LINE_BREAK}[|+: ]{0,8}---)${SPACE}(?=[^|│\n]{1,400}[|│]${SPACE}(?:${LINE_BREAK}|$|\\*"))`,
    before: /^[^|│]*[|│][^|│]*$/,
    certainty: 'said',
  },
  // --password X, ENV API_KEY X, login ann password X
  {
    between: raw`[ \t]{1,40}(?:\\${LINE_BREAK}${SPACE})?(?!-)`,
    before:
      /(?:(?:^|\s)--?(?=[a-z]|$)[\w-]*|\b(?:ENV|setx|setenv|SetEnv|#define|set -g?x|configure set|config set) +[\w.:/-]*|\blogin \S+ |^\s*require)$/,
    isOneWord: true,
  },
  // WITH PASSWORD 'X', "my password is X", "change the password to X", "Password - X"
  {
    between: raw` (?=[EN]?${QUOTE}|[“‘])|${CLOSE}${PURPOSE}??(?: here| now| still| today)?(?: ${VERB}|['’]s)(?::|, [\w ]{2,20},|\.{3})? |${SPACE}(?:是|为|は)[:：]?${SPACE}|${CLOSE}${PURPOSE}${COLON} `,
    certainty: 'said',
  },
  {
    between: raw`${PURPOSE}?? (?:to|as) (?!(?:continue|proceed|log|sign)\b)`,
    before: /\b(?:set|reset|change|update|rotate)\w{0,4} [\w' -]*$/i,
    certainty: 'said',
  },
  // "with username ann and password X", "Password → X"
  {
    between: ' ',
    before:
      /\b(?:user(?: ?name)?|login|e-?mail):? \S+ (?:and |with )(?:the )?$|\btried (?:the )?$/i,
    certainty: 'said',
  },
  { between: raw`${CLOSE} (?:→|->) |${EMPHASIS} [-–—] | [-–—] (?=${QUOTE})|\t`, certainty: 'said' },
  // A part of a multipart form
  { between: raw`${QUOTE}${LINE_BREAK}{2}`, before: /form-data; name=\S*$/ },
  // A value on a line of its own, after a colon or under a heading.
  {
    between: raw`${CLOSE}${PURPOSE}??(?: ${VERB}:?|(?: below)?${COLON}| =)${OWN_LINE}`,
    certainty: 'said',
  },
  // With nothing but punctuation between them, even a number or a UUID is the value.
  { between: raw`${CLOSE}(?:[ \t,|│?–—→]|->? |A:|to ){1,40}\(?`, certainty: 'near' },
  { between: raw`${CLOSE} ?[:=]\s{0,60}(?:\[\s{0,60}|- )| \(`, certainty: 'near' },
  { between: raw`\*{0,2}${OWN_LINE}`, before: HEADING, certainty: 'near' },
];

const COMPILED = SYNTAXES.map((syntax) => ({ ...syntax, pattern: RegExp(syntax.between, 'iy') }));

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

  const nearby = secretsNear(label);
  const isNoun = NOUN.test(word) && /(?:^|[\s"])[A-Za-z'’]+ $/.test(line);
  if (/^pass$/i.test(word) && matchAt(NO_PASSWORD, text, labelEnd)) return [];
  for (const { pattern, before, certainty = 'assigned', isOneWord = false } of COMPILED) {
    const between = matchAt(pattern, text, labelEnd);
    if (between === null || before?.test(line) === false) continue;
    const isProse = isNoun && !/=|^\\*["']|:$/.test(between[0]) && !isOneWord;
    const secret = secretAt(text, endOf(between), {
      certainty: certainty === 'near' ? 'near' : (most ?? (isProse ? 'near' : certainty)),
      isPassword: isPassword && (certainty !== 'near' || !NOUN.test(word)),
      isOneWord,
    });
    if (secret) return [secret, ...nearby];
  }
  const first = VALUE_FIRST.exec(line)?.[0];
  const earlier =
    first && secretAt(text, label.index - first.length, { certainty: 'near', isPassword });
  return earlier ? [earlier, ...nearby] : nearby;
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
    pattern: /(?<![^\s"'*_/?&,-])(?:pw|pswd|psk|creds)(?![a-z\d])/iy,
    read: (label) => readLabelled(label, /^pw|^pswd/i.test(label[0]) ? 'said' : 'near'),
  },
  // `WEATHER_KEY`, "my key" and `passwordInput`. In JSON, a hash under such a name is mostly an id.
  {
    signs: 'key|pat|password|secret',
    pattern: new RegExp(
      raw`(?:key(?<!["']key|${HARMLESS_KEY}[-_ ]?key)|(?<![a-z])pat|(?:password|secret)(?=input|field|box|str|value|text)[a-z]{3,6})\b(?!${QUOTE}: ?${QUOTE}[\da-f]{1,64}${QUOTE})`,
      'iy',
    ),
    read: secretsNear,
  },
];
