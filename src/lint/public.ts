import { RULES } from './catalogue.ts';
import type { LintRule } from './rule.ts';

export { lint, type LintFinding, type LintReport } from './lint.ts';
export type { LintOptions } from './lint-schema.ts';
export type { LintRule, Profile } from './rule.ts';

/** The catalogue: each rule with its source and a schema that fails it and one that passes. */
export const lintRules: readonly LintRule[] = RULES;
