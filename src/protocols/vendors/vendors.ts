import { refuseUnknown } from '../../support/options.ts';

export type Vendor = 'openai' | 'anthropic' | 'gemini';

/** What a vendor's structured-output mode is known to take. */
export interface VendorMode {
  /** Whether it takes this constraint on a number, a string or a list. */
  takes: (keyword: string, value: unknown) => boolean;
  /** Whether every field must be required, so that null has to stand for an absent one. */
  requiresAll: boolean;
  /** Whether it takes records, tuples, free-form values, and a root that is no object. */
  takesAnyShape: boolean;
  cycles: 'any' | 'none' | 'through-optional';
  /** The deepest nesting of objects and lists that a derived schema spells out. */
  depth: number;
}

export const OPENAI_FORMATS = 'date-time time date duration email hostname ipv4 ipv6 uuid'.split(
  ' ',
);
export const ANTHROPIC_FORMATS = [...OPENAI_FORMATS, 'uri'];
export const OPENAI_DEPTH = 10;

/** A pattern without its classes and its escaped punctuation, where nothing is syntax. */
const syntaxOf = (pattern: string): string => pattern.replace(/\\\W|\[(?:\\.|[^\]\\])*\]/g, '_');

export const hasLookaround = (pattern: string): boolean => /\(\?<?[=!]/.test(syntaxOf(pattern));

/** A backreference or a word boundary. */
export const hasContextEscape = (pattern: string): boolean => /\\[1-9kbB]/.test(syntaxOf(pattern));

/** Anthropic does not say where large begins. */
export const hasLargeRepeat = (pattern: string): boolean =>
  /\{(?:\d*,)?\d{3,},?\}/.test(syntaxOf(pattern));

const VENDORS: Record<Vendor, VendorMode> = {
  openai: {
    takes(keyword, value) {
      if (keyword === 'format') return OPENAI_FORMATS.includes(value as string);
      if (keyword === 'pattern') return !hasLookaround(value as string);
      return /^(m..imum|exclusiveM..imum|multipleOf|m..Items)$/.test(keyword);
    },
    requiresAll: true,
    takesAnyShape: false,
    cycles: 'any',
    depth: OPENAI_DEPTH,
  },
  anthropic: {
    takes(keyword, value) {
      if (keyword === 'format') return ANTHROPIC_FORMATS.includes(value as string);
      if (keyword === 'minItems') return (value as number) <= 1;
      const faults = [hasLookaround, hasContextEscape, hasLargeRepeat];
      return keyword === 'pattern' && !faults.some((has) => has(value as string));
    },
    requiresAll: false,
    takesAnyShape: false,
    cycles: 'none',
    depth: 32,
  },
  gemini: {
    takes: (keyword) => /^(m..imum|m..Items|format)$/.test(keyword),
    requiresAll: false,
    takesAnyShape: true,
    cycles: 'through-optional',
    depth: 32,
  },
};

export function modeOf(vendor: Vendor): VendorMode {
  refuseUnknown('known vendor', [vendor], Object.keys(VENDORS));
  return VENDORS[vendor];
}
