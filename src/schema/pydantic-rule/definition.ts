import { isObject } from '../../support/json.ts';

/** Holds how Pydantic reads a scalar, where JSON Schema has no words for it. */
export const PYDANTIC_KEYWORD = 'x-agent-pact-pydantic';

export const holdsPydanticRule = (schema: unknown): boolean =>
  !!JSON.stringify(schema)?.includes(`"${PYDANTIC_KEYWORD}":`);

export const BOUND_KEYS = ['gt', 'ge', 'lt', 'le'] as const;

/** A number, or the text of a decimal, a time or an integer beyond 2^53. */
export type Bound = number | string;

/** One scalar of a core schema, under the names that Pydantic gives its settings. */
export interface ScalarRule extends Partial<Record<(typeof BOUND_KEYS)[number], Bound>> {
  type: keyof typeof SCALAR_SETTINGS;
  strict?: boolean;
  /** The values of an enum of numbers. */
  members?: Bound[];
  multiple_of?: Bound;
  allow_inf_nan?: boolean;
  max_digits?: number;
  decimal_places?: number;
  tz_constraint?: 'aware' | 'naive';
  min_length?: number;
  max_length?: number;
  /** In JavaScript's spelling. */
  pattern?: string;
  allowed_schemes?: string[];
  host_required?: boolean;
}

/** The settings that each type may have. A `str` has a rule only if it is stripped. */
export const SCALAR_SETTINGS = {
  bool: [],
  int: [...BOUND_KEYS, 'strict', 'multiple_of', 'members'],
  float: [...BOUND_KEYS, 'multiple_of', 'members', 'allow_inf_nan'],
  decimal: [...BOUND_KEYS, 'multiple_of', 'max_digits', 'decimal_places'],
  date: [...BOUND_KEYS, 'strict'],
  datetime: [...BOUND_KEYS, 'strict', 'tz_constraint'],
  time: [...BOUND_KEYS, 'tz_constraint'],
  timedelta: [...BOUND_KEYS],
  str: ['min_length', 'max_length', 'pattern'],
  bytes: ['min_length', 'max_length'],
  url: ['max_length', 'allowed_schemes', 'host_required'],
} satisfies Record<string, string[]>;

function isSetting(key: string, value: unknown): boolean {
  if (key === 'members' || key === 'allowed_schemes') return Array.isArray(value);
  if (/length|digits|places/.test(key)) return Number.isInteger(value) && Number(value) >= 0;
  return typeof value !== 'object';
}

/** Whether it names only what this version knows. A setting that was skipped would let messages pass. */
export function isScalarRule(value: unknown): value is ScalarRule {
  if (!isObject(value) || !Object.hasOwn(SCALAR_SETTINGS, String(value.type))) return false;
  const known: string[] = ['type', ...SCALAR_SETTINGS[value.type as ScalarRule['type']]];
  return Object.entries(value).every(([key, each]) => known.includes(key) && isSetting(key, each));
}
