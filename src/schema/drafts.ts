import { malformed } from './keywords.ts';
import type { SchemaObject } from './types.ts';

/**
 * `unstated` is read as 2020-12, except that a list under `items` can only mean a tuple. `custom`
 * names a meta-schema of its own, as Iglu's schemas do. It may build on any draft.
 */
export type Draft = (typeof DRAFTS)[number] | 'unstated' | 'custom';

const DRAFTS = ['draft-04', 'draft-06', 'draft-07', '2019-09', '2020-12'] as const;

export const isBefore2019 = (draft: Draft): boolean => draft.startsWith('draft-');

/** Whether `exclusiveMinimum: true` may stand beside `minimum`. */
export const hasBooleanBounds = (draft: Draft): boolean =>
  draft === 'draft-04' || draft === 'custom';

/** The draft that a `$schema` at `pointer` names. */
export function draftNamed($schema: string, pointer: string): Draft {
  const official =
    /^https?:\/\/(?:www\.)?json-schema\.org\/(?:draft[-/]([\d-]+)\/)?(?:hyper-)?schema\/?#?$/;
  const match = official.exec($schema);
  if (!match) return 'custom';
  const [, name] = match;
  if (name === undefined) return 'unstated';
  const draft = DRAFTS.find((each) => each === name || each === `draft-${name.padStart(2, '0')}`);
  if (draft) return draft;
  throw malformed(`${pointer}/$schema`, `is ${$schema}. Use one of ${DRAFTS.join(', ')}.`);
}

const AFTER_DRAFT_04 = ['const', 'contains', 'propertyNames', 'if'];
const LATER_KEYWORDS: Partial<Record<Draft, readonly string[]>> = {
  'draft-04': AFTER_DRAFT_04,
  'draft-06': ['if'],
  'draft-07': [],
  custom: AFTER_DRAFT_04,
};

/**
 * Whether validators disagree about a keyword. Before 2019-09 the specification ignores what stands
 * beside a `$ref`, and what only a later draft defines. Ajv enforces both.
 */
export function isDisputed(keyword: string, source: SchemaObject, draft: Draft): boolean {
  const later = LATER_KEYWORDS[draft];
  return !!later && (source.$ref !== undefined || later.includes(keyword));
}
