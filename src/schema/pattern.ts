import { InputError, messageOf } from '../support/input-error.ts';
import { toJavaScriptPattern } from './regex/foreign.ts';
import { Matcher } from './regex/matcher.ts';
import { Cache } from '../support/cache.ts';
import { obtain } from '../support/lists.ts';

const TOKEN = /\\[pPu]\{[^}]*\}|\\.|\[(?:\\.|[^\]\\])*\]|\{\d+(?:,\d*)?\}|\(\?P<|[{}\]]/gs;
const CLASS_TOKEN = /\\[pPu]\{[^}]*\}|-?\\[dDsSwW]-?|\\./gs;
const RESPELLED = new Map([
  ['(?P<', '(?<'],
  ['\\A', '^'],
  ['\\Z', '$'],
  ['\\z', '$'],
  ['{', '\\{'],
  ['}', '\\}'],
  [']', '\\]'],
]);

function respellEscape(token: string): string {
  return /^\\[^A-Za-z\d]$/.test(token) ? `\\u{${token.charCodeAt(1).toString(16)}}` : token;
}

function respell(token: string): string {
  if (!token.startsWith('[')) return RESPELLED.get(token) ?? respellEscape(token);
  return token.replace(CLASS_TOKEN, (inner) =>
    /\\[dDsSwW]/.test(inner) ? inner.replaceAll('-', '\\-') : respellEscape(inner),
  );
}

function syntaxError(pattern: string): string | undefined {
  try {
    RegExp(pattern, 'u');
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/**
 * The pattern as JavaScript's Unicode mode takes it. That mode refuses spellings which are common
 * in Python and in flagless expressions, such as `\_` and `[\w-.]`; their meaning is kept.
 */
export function toUnicodePattern(pattern: string): string {
  const fault = syntaxError(pattern);
  if (fault === undefined) return pattern;
  const respelled = pattern.replace(TOKEN, respell);
  if (syntaxError(respelled) === undefined) return respelled;
  // Inline flags come from Pydantic's patterns, which are those of Rust.
  const flagged = /\(\?[ims]+[:)]/.test(pattern) && toJavaScriptPattern(pattern, 'rust');
  if (flagged) return flagged;
  throw new InputError(`is not a regular expression (${fault.slice(fault.lastIndexOf(': ') + 2)})`);
}

const MAX_CACHED_PATTERNS = 2000;
const matchers = new Cache<string, Matcher>(MAX_CACHED_PATTERNS);

export function matcherOf(pattern: string): Matcher {
  return obtain(matchers, pattern, () => new Matcher(new RegExp(pattern, 'u')));
}

/** Whether `text` holds a match of a node's pattern. It never hangs; see `Matcher`. */
export function matchesPattern(pattern: string, text: string): boolean {
  return matcherOf(pattern).test(text);
}

/** A pattern that matches `text` literally. */
export function escapePattern(text: string): string {
  return text.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&');
}
