import { findingsOf, type RuleHit } from '../../../checks/lint/rule.ts';
import type { Api } from '../reference/read-reference.ts';
import { CALL_RULES } from './call-rules.ts';
import { OPERATION_RULES } from './operation-rules.ts';
import type { EvidenceFinding, EvidenceRule } from './rule.ts';
import { SCHEMA_RULES } from './schema-rules.ts';

const DOCUMENT_RULES = [...OPERATION_RULES, ...SCHEMA_RULES];

/** The catalogue: each rule with a fixture that fails it and one that passes. */
export const evidenceRules: readonly EvidenceRule[] = [...DOCUMENT_RULES, ...CALL_RULES];

export function checkDocument(api: Api): EvidenceFinding[] {
  return DOCUMENT_RULES.flatMap(({ id: code, severity, check }) => {
    const noted = api.notes.faults.filter(({ rule }) => rule === code);
    const hits = check?.(api) ?? noted.map(({ at, message, fix }): RuleHit => [at, message, fix]);
    return findingsOf(code, severity, hits);
  });
}
