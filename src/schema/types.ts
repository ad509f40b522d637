import type { Finding } from '../model/finding.ts';
import type { Rule } from '../model/rule.ts';
import type { ShiftKind } from '../model/shift.ts';
import type { Json } from '../support/json.ts';
import type { ZodRefusal } from './zod-rule/parser.ts';

/** A JSON Schema as users write it: any draft from 04 to 2020-12 (the default). */
export type JsonSchema = boolean | SchemaObject;

export interface SchemaObject {
  readonly [keyword: string]: unknown;
}

/** Meaning that an export from Zod or another library could not carry into JSON Schema. */
export interface Loss {
  /** A JSON Pointer into the schema, equal to the `pointer` of the node concerned. */
  path: string;
  /** Such as `refinement`, `transform` or `preprocess`. */
  kind: string;
  /** Whether the library accepts more there (the schema was widened) or less than the schema. */
  direction: 'accepts-more' | 'accepts-less';
}

/** Whether the keywords that validators disagree about count. See `isDisputed`. */
export type Reading = 'enforced' | 'literal';

/** A schema with what travels beside it, in a pact or in a published schema file. */
export interface MessageSchema {
  schema: JsonSchema;
  losses?: readonly Loss[];
  /** Keys that are not look-alikes: a bare key anywhere, or a JSON Pointer with `*` for any key. */
  allow?: readonly string[];
  rules?: readonly Rule[];
  /** The kinds of shift that the receiver takes as errors. */
  failOnShift?: readonly ShiftKind[];
  /** Only a proof sets it, and it never travels. */
  reading?: Reading;
}

/** What Zod or Pydantic does that JSON Schema cannot say. A value meets it by meeting either member. */
export interface ZodRule {
  /** The plain cases, as a schema that stands in a document of its own. */
  surely?: SchemaNode;
  /** Parsers with the same `text` give the same verdicts. */
  parser?: {
    text: string;
    refusalOf: (
      value: unknown,
    ) => ZodRefusal | Pick<Finding, 'code' | 'message' | 'fix'> | undefined;
    /** Present if it may matter how a number is written. */
    refusalOfNumeral?: (numeral: string) => Pick<Finding, 'code' | 'message' | 'fix'> | undefined;
    /** Whether it surely takes all that the parser with this `text` takes. */
    includes?: (text: string) => boolean;
  };
}

export type JsonType = 'null' | 'boolean' | 'integer' | 'number' | 'string' | 'array' | 'object';

/**
 * One subschema, in 2020-12's terms whatever its draft, with every reference followed: the target
 * of `$ref`, `$dynamicRef` or `$recursiveRef` is a member of `allOf`. Nodes may form cycles, but
 * only through a keyword that steps into the value. `true` has no constraint; `false` has no type.
 */
export interface SchemaNode {
  /** Unique in the process. */
  id: number;
  /** Where it stands in its document. */
  pointer: string;
  /** As written, for annotations such as `description`, `default` and `examples`. */
  source: JsonSchema;
  /** A reference leads here, so it may have several parents. Every cycle holds such a node. */
  isReferenced?: true;

  types?: readonly JsonType[];
  /** What `enum` and `const` leave. */
  values?: readonly Json[];
  zod?: ZodRule;

  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  multipleOf?: number;

  minLength?: number;
  maxLength?: number;
  /** Valid with the `u` flag, as the keys of `patternProperties` are. */
  pattern?: string;
  /** Only a format that is asserted. An unknown one is an annotation. */
  format?: string;

  prefixItems?: readonly SchemaNode[];
  items?: SchemaNode;
  contains?: SchemaNode;
  /** From 2020-12 on, `unevaluatedItems` passes over the items that meet `contains`. */
  containsEvaluates?: true;
  minContains?: number;
  maxContains?: number;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  unevaluatedItems?: SchemaNode;

  properties?: ReadonlyMap<string, SchemaNode>;
  patternProperties?: ReadonlyMap<string, SchemaNode>;
  additionalProperties?: SchemaNode;
  propertyNames?: SchemaNode;
  required?: readonly string[];
  minProperties?: number;
  maxProperties?: number;
  dependentRequired?: ReadonlyMap<string, readonly string[]>;
  dependentSchemas?: ReadonlyMap<string, SchemaNode>;
  unevaluatedProperties?: SchemaNode;

  allOf?: readonly SchemaNode[];
  anyOf?: readonly SchemaNode[];
  oneOf?: readonly SchemaNode[];
  not?: SchemaNode;
  condition?: { when: SchemaNode; met?: SchemaNode; unmet?: SchemaNode };
}
