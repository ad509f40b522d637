import type { Finding, Severity } from '../../../model/finding.ts';
import type { JsonObject } from '../../../support/json.ts';
import type { RuleHit } from '../../../checks/lint/rule.ts';
import type { Api } from '../reference/read-reference.ts';
import type { Operation } from '../reference/types.ts';
import type { FindingCode } from '../../../model/codes.ts';

/** An OpenAPI document and, for a rule about calls, a probe with what the server answers. */
export interface RuleFixture {
  document: object;
  probe?: string;
  reply?: { status?: number; mediaType?: string; body?: unknown };
}

/** An entry of the catalogue. */
export interface EvidenceRule {
  /** The code of its findings. */
  id: FindingCode;
  severity: Severity;
  summary: string;
  failing: RuleFixture;
  passing: RuleFixture;
}

export interface DocumentRule extends EvidenceRule {
  /** Absent where reading the document finds the fault. */
  check?: (api: Api) => RuleHit[];
}

/** With an `operation`, `path` points into a part of its calls. Otherwise it points into the document. */
export interface EvidenceFinding extends Finding {
  operation?: string | undefined;
  /** `path`, `query`, `header`, `cookie`, `body`, or `response` and a status. */
  part?: string | undefined;
  /** The place in the document to mend. */
  at?: string | undefined;
  /** The first call that showed it: `probe 2`, or a recording's file and line. */
  source?: string | undefined;
}

export function eachOperation(
  check: (operation: Operation, at: string, api: Api) => RuleHit[] | false,
): (api: Api) => RuleHit[] {
  return (api) =>
    api.reference.operations.flatMap(
      (operation) => check(operation, api.notes.originOf(operation) ?? '', api) || [],
    );
}

export const returning = (schema: JsonObject, media: JsonObject = {}): JsonObject => ({
  responses: { 200: { content: { 'application/json': { schema, ...media } } } },
});

/** For fixtures: a sound operation, with some members replaced. */
export const soundOperation = (members: JsonObject = {}): JsonObject => ({
  operationId: 'listPets',
  ...returning({ type: 'object' }),
  ...members,
});

/** For fixtures: a sound document whose one operation is `GET /pets`, with some members replaced. */
export const fixture = (operation: JsonObject = {}, members: object = {}): RuleFixture => ({
  document: {
    openapi: '3.1.0',
    info: { title: 'Pets', version: '1' },
    security: [],
    paths: { '/pets': { get: soundOperation(operation) } },
    ...members,
  },
});
