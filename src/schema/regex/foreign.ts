// Respells a pattern of Rust's regex crate, which Pydantic uses by default, or of Python's `re`.

import { once } from '../../support/eventually.ts';

export type Engine = 'rust' | 'python';

const TOKEN =
  /\\[pPxu]\{[^}]*\}|\\(?:[pP].|x..|u....|U.{8}|.)|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\(\?[a-zA-Z-]+[:)]|\(\?P?<\w+>|\(\?(?:<?[=!]|:)|\{\d*,?\d*\}|./gsu;
const CLASS_TOKEN = /\[:\w+:\]|\\[pPxu]\{[^}]*\}|\\(?:[pP].|x..|u....|U.{8}|.)|./gsu;

/** What `\d`, `\s` and `\w` stand for, as members of a class. */
const CLASSES: Record<Engine | 'ascii', Record<string, string>> = {
  rust: {
    d: String.raw`\p{Nd}`,
    s: String.raw`\p{White_Space}`,
    w: String.raw`\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}`,
  },
  python: {
    d: String.raw`\p{Nd}`,
    s: String.raw`\p{White_Space}\x1c-\x1f`,
    w: String.raw`\p{L}\p{N}_`,
  },
  ascii: { d: '0-9', s: String.raw` \t-\r`, w: 'A-Za-z0-9_' },
};
const POSIX_CLASSES = new Map(
  Object.entries({
    alnum: 'A-Za-z0-9',
    alpha: 'A-Za-z',
    digit: '0-9',
    lower: 'a-z',
    upper: 'A-Z',
    xdigit: '0-9A-Fa-f',
  }).map(([name, members]) => [`[:${name}:]`, members]),
);

class NotCarried extends Error {}

function refuse(): never {
  throw new NotCarried();
}

function isValid(pattern: string): boolean {
  try {
    return !!RegExp(pattern, 'u');
  } catch {
    return false;
  }
}

const LAST_CASED = 0x1e943;
const casedLetters = once(() =>
  Array.from({ length: LAST_CASED + 1 }, (_, code) => String.fromCodePoint(code)).filter(
    (letter) => letter.toLowerCase() !== letter.toUpperCase(),
  ),
);

/** An atom that matches one character, as it reads when case is ignored. */
function inAnyCase(atom: string, engine: Engine, flags: string): string {
  const [exact, folded] = [new RegExp(atom, 'u'), new RegExp(atom, 'iu')];
  // Python also takes the Turkish letters for an i.
  const matches = (letter: string): boolean =>
    folded.test(engine === 'python' && 'İı'.includes(letter) ? 'i' : letter);
  const differing = casedLetters()
    .filter((letter) => !flags.includes('a') || letter < '\x80')
    .filter((letter) => exact.test(letter) !== matches(letter))
    .join('');
  if (!differing) return atom;
  if (atom.startsWith('(')) refuse();
  return atom.startsWith('[') ? `${atom.slice(0, -1)}${differing}]` : `[${atom}${differing}]`;
}

/** An escape that means the same inside a class and outside. */
function escaped(token: string): string {
  const [, letter = '', rest = ''] = /^\\(.)\{?(.*?)\}?$/su.exec(token) ?? [];
  if (/[pP]/.test(letter)) {
    return [`\\${letter}{${rest}}`, `\\${letter}{Script=${rest}}`].find(isValid) ?? refuse();
  }
  if (/[xuU]/.test(letter)) return `\\u{${rest}}`;
  if (/[fnrtv$()*+./?[\\\]^{|}]/.test(letter)) return token;
  if (/[\p{L}\d<>]/u.test(letter)) refuse();
  return `\\u{${letter.codePointAt(0)?.toString(16)}}`;
}

function characterClass(token: string, engine: Engine, classes: Record<string, string>): string {
  const isNegated = token.startsWith('[^');
  const tokens: string[] = token.slice(isNegated ? 2 : 1, -1).match(CLASS_TOKEN) ?? [];
  // Rust has classes within classes, and operators on them.
  if (engine === 'rust' && (tokens.includes('[') || /&&|--|~~/.test(token))) refuse();
  const isSet = (each = ''): boolean => /^(\\[dswp]|\[:)/i.test(each);
  const complements: string[] = [];
  const members = tokens.map((each, index) => {
    if (each.startsWith('[:')) return (engine === 'rust' && POSIX_CLASSES.get(each)) || refuse();
    if (/^\\[dsw]$/.test(each)) return classes[each.charAt(1)];
    if (/^\\[DSW]$/.test(each)) complements.push(`[^${classes[each.charAt(1).toLowerCase()]}]`);
    else if (each.startsWith('\\')) return escaped(each);
    else if (each !== '-') return /[\]^]/.test(each) ? `\\${each}` : each;
    else {
      const ends = [tokens[index - 1], tokens[index + 1]];
      return ends.every((end) => end && !isSet(end)) ? '-' : '\\-';
    }
    return '';
  });
  const own = `[${isNegated ? '^' : ''}${members.join('')}]`;
  if (complements.length === 0) return own;
  const others = complements.join('|');
  return isNegated ? `(?:(?!${others})${own})` : `(?:${own}|${others})`;
}

/** A token that matches no character, or nothing if it is another. */
function assertion(token: string, engine: Engine, flags: string, word: string): string | undefined {
  const [before, after] = [`(?<=[${word}])`, `(?=[${word}])`];
  const [notBefore, notAfter] = [`(?<![${word}])`, `(?![${word}])`];
  const end = engine === 'python' ? String.raw`(?=\n?$)` : '$';
  return {
    '^': flags.includes('m') ? String.raw`(?<![^\n])` : '^',
    $: flags.includes('m') ? String.raw`(?![^\n])` : end,
    '\\A': '^',
    '\\z': '$',
    '\\Z': '$',
    '\\b': `(?:${before}${notAfter}|${notBefore}${after})`,
    '\\B': `(?:${before}${after}|${notBefore}${notAfter})`,
  }[token];
}

function respelled(token: string, engine: Engine, flags: string): string {
  const classes = CLASSES[flags.includes('a') ? 'ascii' : engine];
  const asserted = assertion(token, engine, flags, classes.w as string);
  if (asserted) return asserted;
  if (token === '.') return flags.includes('s') ? '[^]' : String.raw`[^\n]`;
  if (/^\{.*\d.*\}$/.test(token)) return token.replace('{,', '{0,');
  if (/^[|*+?]$/.test(token)) return token;
  // Rust reads a brace only as a repeat, and allows spaces in it.
  if (token.startsWith('{') && (engine === 'rust' || token.length > 1)) refuse();
  if (/^\\[dsw]$/i.test(token)) {
    return `[${/[DSW]/.test(token) ? '^' : ''}${classes[token.charAt(1).toLowerCase()]}]`;
  }
  const atom = token.startsWith('[')
    ? characterClass(token, engine, classes)
    : token.startsWith('\\')
      ? escaped(token)
      : token.replace(/[{}\]]/, '\\$&');
  if (!isValid(atom) || (flags.includes('i') && atom.includes('\\P'))) refuse();
  return flags.includes('i') ? inAnyCase(atom, engine, flags) : atom;
}

function withFlags(flags: string, change: string): string {
  const [on = '', off = ''] = change.split('-');
  if (/[^aimsuU]/.test(on) || /[^imsU]/.test(off)) refuse();
  return (flags + on).replace(/./g, (flag) => (off.includes(flag) ? '' : flag));
}

/** The pattern in JavaScript's Unicode mode, or nothing if that cannot say the same. */
export function toJavaScriptPattern(
  source: string,
  engine: Engine,
  flags = '',
): string | undefined {
  try {
    // The flags of each open group.
    const scopes = [withFlags('', flags)];
    const pattern = source.replace(TOKEN, (token) => {
      const current = scopes.at(-1) ?? '';
      const [, change = '', end] = /^\(\?([a-zA-Z-]+)([:)])$/.exec(token) ?? [];
      if (token === ')' || end === ')') scopes.pop();
      if (!token.startsWith('(')) return token === ')' ? token : respelled(token, engine, current);
      scopes.push(withFlags(current, change));
      return end === ')' ? '' : end || token.endsWith('>') ? '(?:' : token;
    });
    return isValid(pattern) ? pattern : undefined;
  } catch (error) {
    if (error instanceof NotCarried) return undefined;
    throw error;
  }
}
