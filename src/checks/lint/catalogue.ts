import type { LintRule, Rule } from './rule.ts';
import { ANTHROPIC_RULES } from './rules/anthropic.ts';
import { FLAT_RULES } from './rules/flat.ts';
import { GEMINI_RULES } from './rules/gemini.ts';
import { GENERAL_RULES } from './rules/general.ts';
import { LIMIT_RULES } from './rules/limits.ts';
import { OPENAI_RULES } from './rules/openai.ts';
import { SATISFIABILITY_RULES } from './rules/satisfiability.ts';

export const RULES: readonly Rule[] = [
  ...OPENAI_RULES,
  ...ANTHROPIC_RULES,
  ...LIMIT_RULES,
  ...GEMINI_RULES,
  ...FLAT_RULES,
  ...SATISFIABILITY_RULES,
  ...GENERAL_RULES,
];

/** The catalogue: each rule with its source and a schema that fails it and one that passes. */
export const lintRules: readonly LintRule[] = RULES;
