import { NAME_END } from '../credentials.ts';
import { endOf, IN_LINE, LINE_BREAK, QUOTE, type DetectionRule } from './rule.ts';
import { type Certainty, isPlaceholder, secretAt } from './secret-values.ts';

const { raw } = String;

/** The pattern's first group is the secret. */
function within(signs: string, pattern: RegExp): DetectionRule {
  return {
    signs,
    pattern: new RegExp(pattern, `${pattern.flags}dy`),
    read(match) {
      const [start, end] = match.indices?.[1] ?? [0, 0];
      return isPlaceholder(match[1] ?? '') ? [] : [{ start, end, kind: 'secret' }];
    },
  };
}

/** The secret follows the pattern, as one word or in quotes. */
function after(
  signs: string,
  source: string,
  flags = '',
  certainty: Certainty = 'assigned',
): DetectionRule {
  return {
    signs,
    pattern: new RegExp(source, `${flags}y`),
    read(match) {
      const secret = secretAt(match.input, endOf(match), {
        certainty,
        isOneWord: true,
      });
      return secret ? [secret] : [];
    },
  };
}

/** What follows the pattern is a secret only if it is no word. */
const near = (signs: string, source: string): DetectionRule => after(signs, source, 'i', 'near');

/** A flag that means a password only to certain commands. */
const flagOf = (commands: string, flag: string, gap: string): DetectionRule =>
  after(
    ` ${flag}`,
    raw` ${flag}(?<=\b(?:${commands})\b(?:[^\r\n|;&]|${LINE_BREAK} ){0,200})${gap}`,
  );

/** Secrets that are told by their place in a URL, a header, a command or a statement. */
export const PLACED_SECRETS: DetectionRule[] = [
  // URLs. A password may hold / ? # and @, but a port with a path is no password.
  within(
    '://',
    /:\/\/[^\s/:"?#]{0,100}:(?!\d{1,5}(?:[/?#,]|\\\/))(?![\da-f:]*\])((?:(?!:\/\/)[^\s"]){1,256}?)@(?=[\w-]{1,63}[.:][\w.:-]{1,200}(?![^\s"'/?,<>)]{0,64}@)|[^\s"@]{1,256}(?![^\s"]))/,
  ),
  within('://', /:\/\/([\w-]{16,256})(?::(?:x-oauth-basic)?)?@/),
  within('@tc|@un', /(?=@(?:tcp|unix)\()(?<=(?<![\w.-])[\w.-]{1,64}:([^\s"]{1,128}))/),
  within('thi', /thin:\w{1,64}\/([^\s"]{1,128})@/),
  within(
    'key|sig',
    /(?:key|sig|signature)=(?<=[?&](?:key|sig|[\w-]{0,16}signature)=)([^\s&#"'\\]+)/i,
  ),
  within('hoo', /hooks\.slack\.com\/(?:services|workflows|triggers)\/([\w/]+)/),
  within('web', /webhooks\/\d{15,22}\/([\w-]{30,200})/),
  within('%3D', /%3D(?<=(?:password|secret|token|api_?key)%3D)((?:(?!%26)[\w%.~+-]){1,2000})/i),

  // Headers. A plain word after "bearer" or "basic" is prose.
  within(
    'bea',
    /\b(?:[Bb]earer|BEARER) (?![A-Za-z][a-z]{0,19}(?![\w~+/=-]|\.\w))([\w.~+/=|-]*[\w~+/=-])/,
  ),
  within(
    'bas',
    /\bBasic (?=[A-Za-z\d+/]{1,40}?[A-Z\d+/=])((?:[A-Za-z\d+/]{4}){1,256}[A-Za-z\d+/]{2}[A-Za-z\d+/=]{2})(?![\w=])/,
  ),
  within('coo', /\bcookie: {0,8}(?=[\w.-]{1,80}=)([^\r\n"'\\]*[^\s"'\\])/i),
  within(
    'aut',
    /\bauthorization: {0,8}[\w-]{1,30} (?=\w{1,30}=)((?:=\\?"[^"\s]{0,200}"|[^\r\n"'\\]){1,2000})/i,
  ),

  near('aut', raw`authorization(?:${QUOTE})?: ?(?:${QUOTE})?[a-z][\w-]{1,30} (?!\w{1,30}=[^=\s])`),

  // Commands.
  after(' -u| --', raw` (?:-u ?|--(?:proxy-)?user[ =])[\w.@-]{1,64}:(?!\d+\s|//)`),
  within(
    ' -u| --',
    / (?:-u ?|--(?:proxy-)?user[ =])\\{0,7}["'][\w.@-]{1,64}:(?!\/\/)([^\r\n"'\\]{1,256})/,
  ),
  after(' -b| --', raw` (?:-b|--cookie) (?=${QUOTE}[\w.-]{1,80}=)`),
  flagOf(raw`mysql\w*|mariadb[\w-]*|7z|unrar`, '-p', raw`(?=\S)`),
  flagOf(raw`sshpass|login|mongo\w*`, '-p', ' ?'),
  flagOf('sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub|ipmitool', '-P', ' ?'),
  flagOf('redis-cli|valkey-cli', '-a', ' '),
  flagOf(raw`ldap\w+`, '-w', ' '),
  after('htp', raw`htpasswd -\w{0,4}b\w{0,4} \S{1,100} \S{1,64} `),
  after(
    'ech',
    raw`echo (?:-n )?(?=[^|\r\n]{1,200}\|${IN_LINE}{0,200}(?:--password-stdin|--with-token|sudo -S))`,
  ),
  within('ech', /echo \\?["']?\w{1,32}:([^\s"'|\\]{1,128})\\?["']? ?\| ?(?:sudo )?chpasswd/),
  after('sec', raw`secret set \w{1,64} (?:--body|-b)[ =]`),
  after('con', raw`ConvertTo-SecureString (?:-String )?(?=${QUOTE})`, 'i'),

  after(' -a', raw` -a(?<=\bhttps?\b${IN_LINE}{0,200}) [\w.@-]{1,64}:`),
  within('sql', /sqlplus (?:-\w )?\w{1,64}\/([^\s"]{1,128}(?=@)|[^\s"]{1,128})/),
  after(
    'get|mys',
    raw`(?:getConnection|mysqli?(?:_connect)?)\([^,\r\n]{1,200}, ?[^,\r\n]{1,64}, ?(?=${QUOTE})`,
  ),
  near('vau', 'vault login '),
  after('net', raw`\bnet user \S{1,64} (?![/*])`),
  after(' -U', raw` -U [\w.\\/-]{1,64}%`),

  // A user and a password as a pair, and a value that stands before its name.
  near(
    'cre|log',
    raw`(?:credentials|creds|log ?in)(?: are| is| with| as)?:?\*{0,2}:? [\w.@-]{1,64}(?: / |:(?!/))`,
  ),
  after(
    'val',
    raw`value(?:${QUOTE})?: ?(?=${IN_LINE}{1,200}?(?:, ?|${LINE_BREAK} {1,40})(?:${QUOTE})?name(?:${QUOTE})?: ?(?:${QUOTE})?[\w.-]{0,60}?${NAME_END}(?![\w-]))`,
    'i',
  ),

  // SQL, and calls that take a user and a password.
  after('ide', raw`identified (?:with \w{1,40} )?by (?:password )?(?=${QUOTE}|\w{0,40}\d)`, 'i'),
  after(
    'aut|log|cre',
    raw`(?:auth|login|credentials?|authenticate|authentication)(?: ?[=:] ?)?[([]${QUOTE}[^"'\s]{1,64}${QUOTE}, ?(?=${QUOTE})`,
    'i',
  ),

  // Codes, which are digits after a word that otherwise means something else.
  within(
    'pin|cod|cvv|cvc',
    /(?:(?<![a-z])(?:pin(?:[-_ ]?(?:code|number))?(?=\W{0,8}(?:is\W{1,4})?\d{4})|cv[vc]2?)|code(?<=(?:security|verification|one-time|2fa|mfa|otp|login|access|auth|authentication)[-_ ]?code))[\\"'*:= ]{1,8}(?:(?:[a-z]{1,12} ){0,4}is[\\"'*: ]{1,4})?(\d{3} \d{3}|\d{3,8})(?![\w-]|[.,]\d)/i,
  ),
];
