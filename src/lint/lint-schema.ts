import { errorsFirst, type Finding } from '../finding/finding.ts';
import { InputError } from '../finding/input-error.ts';
import { isObject } from '../finding/json.ts';
import { checkKeywords, forEachSubschema } from '../schema/keywords.ts';
import { reachableNodes } from '../schema/nodes.ts';
import { resolveSchema } from '../schema/resolve.ts';
import type { JsonSchema, MessageSchema, SchemaNode } from '../schema/types.ts';
import { RULES } from './catalogue.ts';
import {
  findingsOf,
  type Place,
  type Profile,
  PROFILES,
  refuseUnknown,
  type Subject,
} from './rule.ts';

export interface LintOptions {
  /** Whose rules apply besides the general ones. */
  profile?: Profile | readonly Profile[] | undefined;
  /** The ids of rules to leave out. */
  skip?: string | readonly string[] | undefined;
}

function placesOf(root: JsonSchema): Place[] {
  const places: Place[] = [];
  function visit(schema: JsonSchema, pointer: string): void {
    places.push({ schema, pointer });
    if (!isObject(schema)) return;
    checkKeywords(schema, pointer);
    forEachSubschema(schema, pointer, visit);
  }
  visit(root, '');
  return places;
}

/** OpenAI's and Anthropic's profiles have a finding for a reference to another document. Others cannot go on. */
function subjectOf({ schema, losses = [] }: MessageSchema, reportsExternal: boolean): Subject {
  let nodes: SchemaNode[] = [];
  try {
    nodes = [...reachableNodes(resolveSchema(schema))];
  } catch (error) {
    const isExternal = error instanceof InputError && error.message.includes('another document');
    if (!isExternal || !reportsExternal) throw error;
  }
  return { places: placesOf(schema), nodes, losses, abandoned: new Set() };
}

/** A function that lints schemas. Throws an InputError for an unknown profile or rule. */
export function createLinter({
  profile = [],
  skip = [],
}: LintOptions): (schema: MessageSchema) => Finding[] {
  const [profiles, skipped] = [[profile].flat(), [skip].flat()];
  const ids = RULES.map(({ id }) => id);
  refuseUnknown('profile', profiles, PROFILES, ` Use one of ${PROFILES.join(', ')}.`);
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
