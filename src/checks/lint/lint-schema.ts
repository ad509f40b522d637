import { errorsFirst, type Finding } from '../../model/finding.ts';
import { InputError } from '../../support/input-error.ts';
import { isObject } from '../../support/json.ts';
import { checkKeywords } from '../../schema/keywords.ts';
import { reachableNodes } from '../../schema/nodes.ts';
import { resolveSchema } from '../../schema/resolve.ts';
import type { MessageSchema, SchemaNode } from '../../schema/types.ts';
import { RULES } from './catalogue.ts';
import { writtenSubschemas } from './subschemas.ts';
import { findingsOf, type Profile, PROFILES, type LintSubject } from './rule.ts';
import { refuseUnknown } from '../../support/options.ts';

export interface LintOptions {
  /** Whose rules apply besides the general ones. */
  profile?: Profile | readonly Profile[] | undefined;
  /** The ids of rules to leave out. */
  skip?: string | readonly string[] | undefined;
}

/** OpenAI's and Anthropic's profiles have a finding for a reference to another document. Others cannot go on. */
function subjectOf({ schema, losses = [] }: MessageSchema, reportsExternal: boolean): LintSubject {
  let nodes: SchemaNode[] = [];
  try {
    nodes = [...reachableNodes(resolveSchema(schema))];
  } catch (error) {
    const isExternal = error instanceof InputError && error.message.includes('another document');
    if (!isExternal || !reportsExternal) throw error;
  }
  const places = writtenSubschemas(schema);
  for (const place of places)
    if (isObject(place.schema)) checkKeywords(place.schema, place.pointer, true);
  return { places, nodes, losses, abandoned: new Set() };
}

/** A function that lints schemas. Throws an InputError for an unknown profile or rule. */
export function createLinter({
  profile = [],
  skip = [],
}: LintOptions): (schema: MessageSchema) => Finding[] {
  const [profiles, skipped] = [[profile].flat(), [skip].flat()];
  const ids = RULES.map(({ id }) => id);
  refuseUnknown('profile', profiles, PROFILES);
  refuseUnknown('rule', skipped, ids);
  const rules = RULES.filter(
    (rule) => (!rule.profile || profiles.includes(rule.profile)) && !skipped.includes(rule.id),
  );
  const reportsExternal = rules.some(({ id }) => id.endsWith('-reference'));
  return (schema) => {
    const subject = subjectOf(schema, reportsExternal);
    const findings = rules.flatMap(({ id, severity, check }) =>
      findingsOf(id, severity, check(subject)),
    );
    return errorsFirst(findings);
  };
}
