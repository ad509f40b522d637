import { isObject } from '../../support/json.ts';
import { isConstraint } from '../keywords.ts';
import { isUnconstrained } from '../nodes.ts';
import type { SchemaNode } from '../types.ts';
import { type Fault, fault } from './fault.ts';

const AMBIGUOUS = fault(
  'ambiguous-branch',
  'meets more than one branch of a oneOf.',
  'Send a value that meets exactly one, or change oneOf to anyOf in the schema.',
);

const AMBIGUOUS_BY_DRAFT = fault(
  'ambiguous-branch',
  'meets more than one branch of a oneOf, for a validator that ignores the keywords beside a $ref.',
  'Declare draft 2020-12 in the schema, or move each such $ref into an allOf.',
);

/** Whether the node is read without the keywords that stand beside its `$ref`. */
const ignoresSiblings = (node: SchemaNode): boolean =>
  isObject(node.source) &&
  '$ref' in node.source &&
  Object.keys(node.source).some((key) => key !== '$ref' && isConstraint(key)) &&
  isUnconstrained({ ...node, allOf: undefined });

/** For a value that meets all these branches of one `oneOf`. */
export const ambiguousBranch = (met: readonly SchemaNode[]): Fault =>
  met.some(ignoresSiblings) ? AMBIGUOUS_BY_DRAFT : AMBIGUOUS;
