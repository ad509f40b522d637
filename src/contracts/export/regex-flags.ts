const TOKEN =
  /\\[pPu]\{[^}]*\}|\\(?:u....|x..|c.|.)|\[(?:\\.|[^\]\\])*\]|\(\?<[^=!][^>]*>|\{\d+(?:,\d*)?\}|./gsu;

const LINE_BREAKS = String.raw`\n\r\u2028\u2029`;

/** All that an ASCII pattern can gain or lose by the `i` flag: with `u`, also a long s and a Kelvin sign. */
const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ\u017F\u212A'.split('');

/** Letters beyond ASCII, back references, and what the flag changes in ways that no class shows. */
const BEYOND_LETTERS = /[^ -~]|\\[pPuxk1-9]|\(\?[a-z-]+:/;

function inAnyCase(token: string, flags: string): string {
  if (!/^([a-zA-Z[]|\\[wW])/.test(token)) return token;
  const [exact, folded] = [new RegExp(token, 'u'), new RegExp(token, flags)];
  const differing = LETTERS.filter((letter) => exact.test(letter) !== folded.test(letter))
    .join('')
    .replace('abcdefghijklmnopqrstuvwxyz', 'a-z')
    .replace('ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'A-Z')
    .replace('abcdef', (run) => (/a-f|A-F/.test(token) ? 'a-f' : run))
    .replace('ABCDEF', (run) => (/a-f|A-F/.test(token) ? 'A-F' : run));
  if (!differing) return token;
  if (token === '\\W') return `[^\\w${differing}]`;
  if (!token.startsWith('[')) return `[${token}${differing}]`;
  // A dash at the end of a class would start a range.
  const members = token.slice(0, -1).replace(/\\.|-$/g, (last) => (last === '-' ? '\\-' : last));
  return `${members}${differing}]`;
}

/**
 * A pattern that means without flags what `pattern` means with them, or undefined if there is no
 * plain one. `pattern` is valid in Unicode mode.
 */
export function withoutFlags(pattern: string, flags: string): string | undefined {
  if (!/[imsvy]/.test(flags)) return pattern;
  const has = (flag: string): boolean => flags.includes(flag);
  const foldsWords = has('u') && /\\[bBW]/.test(pattern);
  if (has('v') || (has('i') && (foldsWords || BEYOND_LETTERS.test(pattern)))) return undefined;
  const respelled = pattern.replace(TOKEN, (token, at: number) => {
    if (token === '.' && has('s')) return '[\\s\\S]';
    if (token === '$' && has('m')) return `(?![^${LINE_BREAKS}])`;
    if (token === '^' && has('m'))
      return at === 0 && !has('y') ? `(?:^|[${LINE_BREAKS}])` : `(?<![^${LINE_BREAKS}])`;
    return has('i') ? inAnyCase(token, has('u') ? 'iu' : 'i') : token;
  });
  return has('y') ? `^(?:${respelled})` : respelled;
}
