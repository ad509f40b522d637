import { RULES } from './catalogue.ts';
import type { LintRule } from './rule.ts';

/** The catalogue: each rule with its source and a schema that fails it and one that passes. */
export const lintRules: readonly LintRule[] = RULES;
