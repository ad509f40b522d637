import { byContent } from '../../schema/by-content.ts';
import { toUnicodePattern } from '../../schema/pattern.ts';
import {
  type CheckDefinition,
  type RegexDefinition,
  ZOD_KEYWORD,
} from '../../schema/zod-rule/definition.ts';
import { acceptsLess, holdsLoss, type Sketch, widened, withoutLosses } from './losses.ts';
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

function spellPattern({ source, flags }: RegexDefinition): ExportedPattern {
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

/** Schemas share their expressions, those of Zod's formats above all. */
const spelledOnce = byContent(spellPattern);

export const exportPattern = ({ source, flags }: RegexDefinition): ExportedPattern =>
  spelledOnce({ source, flags });

/** For a library that counts UTF-16 units, where JSON Schema counts code points. */
export function withUnitLengths(sketch: Sketch): Sketch {
  const { minLength = 0, maxLength } = sketch as { minLength?: number; maxLength?: number };
  const capped = maxLength === undefined ? sketch : acceptsLess(sketch, 'utf-16');
  return minLength < 2 ? capped : widened(capped, 'utf-16', ASTRAL);
}

/** A check on the length of a string in UTF-16 units. */
export function unitLength({ minimum, maximum, length }: Record<string, unknown>): CheckDefinition {
  const source = `^[^]{${Number(minimum ?? length ?? 0)},${(maximum ?? length ?? '') as string}}$`;
  return { check: 'string_format', format: 'regex', pattern: { source, flags: '' } };
}

/** `withUnitLengths` for the export of another library, with a rule in place of the losses. */
export function withExactUnitLengths(sketch: Sketch): Sketch {
  const counted = withUnitLengths(sketch);
  if (counted === sketch || sketch.type !== 'string' || holdsLoss(sketch)) return counted;
  const { minLength, maxLength, ...others } = sketch;
  const checks = [unitLength({ minimum: minLength, maximum: maxLength })];
  const surely = { minLength, maxLength, not: ASTRAL };
  const rule = { [ZOD_KEYWORD]: { schema: { type: 'string', checks }, surely } };
  // Only the lengths are widened, so the other keywords hold for every string.
  return { ...others, ...withoutLosses(counted), ...rule };
}
