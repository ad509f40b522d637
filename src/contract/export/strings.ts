import { toUnicodePattern } from '../../schema/pattern.ts';
import { acceptsLess, type Sketch, widened } from './losses.ts';
import { withoutFlags } from './regex-flags.ts';

export const ANY_STRING: Sketch = { type: 'string' };

/** Strings that are longer in UTF-16 units than in code points, or are not well formed. */
export const ASTRAL: Sketch = { type: 'string', pattern: '[^\\u0000-\\uD7FF\\uE000-\\uFFFF]' };

const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|\{\d+(?:,\d*)?\}|\(\?<?[:=!]|./gs;
const matchesSurrogates = (token = ''): boolean => /^(\.|\[\^|\\[SWD]|\[.*\\[SWD])/.test(token);

/** Whether a pattern may judge an emoji differently once it has the `u` flag. */
function countsUnits(source: string): boolean {
  if (/[\ud800-\udfff]|\\u[d-f]/i.test(source)) return true;
  const tokens: string[] = source.match(TOKEN) ?? [];
  return tokens.some((token, index) => {
    if (!matchesSurrogates(token) || tokens[index + 1] === '*') return false;
    if (tokens[index + 1] !== '+') return true;
    // A run takes a pair of surrogates whole, unless the next atom could take its second half.
    const [next, after = ''] = tokens.slice(index + 2).filter((t) => !/^(\(|\(\?:|\))$/.test(t));
    return matchesSurrogates(next) || /^[?*{]/.test(next ?? '') || /^([?*]|\{0)/.test(after);
  });
}

/** A library's expression as a JSON Schema pattern, and the other strings that it may match. */
export interface ExportedPattern {
  pattern?: string;
  loss?: { kind: string; wider: Sketch };
}

export function exportPattern({
  source,
  flags,
}: Pick<RegExp, 'source' | 'flags'>): ExportedPattern {
  const isUnicode = /[uv]/.test(flags);
  const flagLoss = { kind: 'regex-flag', wider: ANY_STRING };
  try {
    const spelled = toUnicodePattern(source);
    const hasOtherMeaning = !isUnicode && /\\[pPu]\{|\\[AZz]/.test(source);
    const pattern = hasOtherMeaning ? undefined : withoutFlags(spelled, flags);
    if (pattern === undefined) return { pattern: spelled, loss: flagLoss };
    if (isUnicode || !countsUnits(source)) return { pattern };
    return { pattern, loss: { kind: 'utf-16', wider: ASTRAL } };
  } catch {
    // No spelling of it is valid in JSON Schema.
    return { loss: flagLoss };
  }
}

/** For a library that counts UTF-16 units, where JSON Schema counts code points. */
export function withUnitLengths(sketch: Sketch): Sketch {
  const { minLength = 0, maxLength } = sketch as { minLength?: number; maxLength?: number };
  const capped = maxLength === undefined ? sketch : acceptsLess(sketch, 'utf-16');
  return minLength < 2 ? capped : widened(capped, 'utf-16', ASTRAL);
}
