import { InputError, messageOf } from '../finding/input-error.ts';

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
  throw new InputError(`is not a regular expression (${fault.slice(fault.lastIndexOf(': ') + 2)})`);
}

const MAX_CACHED_PATTERNS = 2000;
const compiled = new Map<string, RegExp>();

/** Whether `text` holds a match of a node's pattern. */
export function matchesPattern(pattern: string, text: string): boolean {
  let expression = compiled.get(pattern);
  if (!expression) {
    if (compiled.size >= MAX_CACHED_PATTERNS) compiled.clear();
    compiled.set(pattern, (expression = new RegExp(pattern, 'u')));
  }
  return expression.test(text);
}

/** A pattern that matches `text` literally. */
export function escapePattern(text: string): string {
  return text.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&');
}
