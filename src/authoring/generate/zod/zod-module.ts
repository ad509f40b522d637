import { isObject } from '../../../support/json.ts';
import { lastKeyOf } from '../../../support/pointer.ts';
import { rivalGroups } from '../../../checks/lint/rivals.ts';
import { walk } from '../../../checks/lint/walk.ts';
import { toSchemaDocument } from '../../../schema/extension.ts';
import {
  inPlaceNodes,
  isUnconstrained,
  memoized,
  possibleTypes,
  typesToName,
} from '../../../schema/nodes.ts';
import { resolveSchema } from '../../../schema/resolve.ts';
import type { MessageSchema, SchemaNode } from '../../../schema/types.ts';
import { holdsZodRule } from '../../../schema/zod-rule/zod-rule.ts';
import { accepts } from '../../../schema/validate.ts';
import { pascalCase } from '../unique-names.ts';
import { ofType, type ZodTranslator } from './by-type.ts';
import { constant, enclosed, type ZodSource, literal, union, UNKNOWN } from './expression.ts';

/** The declarations that define one schema in Zod. */
export interface ZodDeclarations {
  source: string;
  /** What to hand to `contract()`. */
  definition: string;
  /** Pointers to the keywords that Zod has no equal for, and that a refinement checks. */
  skipped: string[];
  /** What they need from `agent-pact`. */
  imports: string[];
}

/** The annotations that are carried over, with the type that Zod demands of them, if any. */
const ANNOTATIONS = {
  title: 'string',
  description: 'string',
  deprecated: 'boolean',
  default: '',
  examples: '',
};

function annotated({ code, type }: ZodSource, { source }: SchemaNode): ZodSource {
  const notes = Object.entries(ANNOTATIONS).flatMap(([keyword, demanded]) => {
    const note = isObject(source) ? source[keyword] : undefined;
    const fits = note !== undefined && (demanded === '' || typeof note === demanded);
    return fits ? [`${keyword}: ${literal(note)}`] : [];
  });
  return { code: notes.length > 0 ? `${code}.meta(${enclosed('{', notes, '}')})` : code, type };
}

function listed(node: SchemaNode, values: readonly unknown[]): ZodSource {
  const members = values.filter((value) => accepts(node, value));
  const each = union(members.map(constant));
  if (members.length < 2 || members.some((value) => typeof value !== 'string')) return each;
  const literals = members.map((value) => literal(value));
  return { ...each, code: `z.enum(${enclosed('[', literals, ']')})` };
}

const restrictsOtherKeys = memoized(
  (node: SchemaNode): boolean =>
    (!!node.additionalProperties && !isUnconstrained(node.additionalProperties)) ||
    !!node.values?.some(isObject) ||
    inPlaceNodes(node).some(restrictsOtherKeys),
);

const intersection = (a: ZodSource, b: ZodSource): ZodSource => ({
  code: `${a.code}.and(${b.code})`,
  type: `(${a.type} & ${b.type})`,
});

/** Writes the named nodes of one schema as Zod expressions. */
class Translation implements ZodTranslator {
  readonly expressions = new Map<SchemaNode, ZodSource>();
  readonly skipped = new Set<string>();
  readonly imports = new Set<string>();
  /** Whether a contract made from the expressions would accept and publish just what the schema says. */
  isExact = true;
  readonly #names: ReadonlyMap<SchemaNode, string>;
  readonly #mayUseXor: boolean;

  constructor(names: ReadonlyMap<SchemaNode, string>, mayUseXor: boolean) {
    this.#names = names;
    this.#mayUseXor = mayUseXor;
    for (const node of names.keys()) this.expressions.set(node, this.#inline(node));
  }

  skip({ pointer }: SchemaNode, keyword: string): void {
    this.skipped.add(`${pointer}/${keyword}`);
    this.approximate();
  }

  approximate(): void {
    this.isExact = false;
  }

  use(name: string): void {
    this.imports.add(name);
  }

  /** Has the JSON Schema in the constant `whole` check what was skipped. */
  refine(root: SchemaNode, whole: string): void {
    const { code, type } = this.expressions.get(root) ?? UNKNOWN;
    this.expressions.set(root, { code: `${code}.superRefine(meetsSchema(${whole}))`, type });
    this.use('meetsSchema');
  }

  expression(node: SchemaNode): ZodSource {
    const name = this.#names.get(node);
    if (name === undefined) return this.#inline(node);
    return { code: this.expressions.has(node) ? name : `z.lazy(() => ${name})`, type: name };
  }

  #inline(node: SchemaNode): ZodSource {
    if (node.values) return annotated(listed(node, node.values), node);
    if (node.not) this.skip(node, 'not');
    if (node.condition) this.skip(node, 'if');
    const { allOf = [], anyOf, oneOf } = node;
    const combined = allOf.map((member) => this.expression(member));
    if (anyOf) combined.push(union(anyOf.map((branch) => this.expression(branch))));
    if (oneOf) {
      const branches = oneOf.map((branch) => this.expression(branch));
      const mayOverlap = rivalGroups(oneOf).length > 0;
      if (mayOverlap && !this.#mayUseXor) this.skip(node, 'oneOf');
      combined.push(union(branches, mayOverlap && this.#mayUseXor ? 'xor' : 'union'));
    }
    const members = [this.#own(node), ...combined].filter((member) => member.code !== UNKNOWN.code);
    // An intersection in Zod lets one side declare a key that the other side forbids.
    if (members.length > 1 && restrictsOtherKeys(node)) this.skip(node, 'allOf');
    return annotated(members.length > 0 ? members.reduce(intersection) : UNKNOWN, node);
  }

  /** What the node asks by its own keywords, beside those that combine subschemas. */
  #own(node: SchemaNode): ZodSource {
    const { allOf, anyOf, oneOf, not: _not, condition: _condition, types, ...rest } = node;
    const possible = possibleTypes(node);
    const narrows = possibleTypes({ ...rest, allOf, anyOf, oneOf }).length > possible.length;
    if (isUnconstrained(rest) && !(types && narrows)) return UNKNOWN;
    return union(typesToName(possible).map((type) => ofType(this, node, type)));
  }
}

/** TypeScript cannot infer the type of a schema that refers to itself. */
function declaration(name: string, { code, type }: ZodSource, isCyclic: boolean): string {
  const schemaType = `z.ZodType<${name}, ${name}>`;
  return isCyclic
    ? `export type ${name} = ${type};\nexport const ${name}: ${schemaType} = ${code} as ${schemaType};`
    : `export const ${name} = ${code};\nexport type ${name} = z.infer<typeof ${name}>;`;
}

/** Declares `name` as a Zod schema and a type, after the parts that it refers to. */
export function zodDeclarations(
  expected: MessageSchema,
  name: string,
  newName: (wanted: string) => string,
): ZodDeclarations {
  const root = resolveSchema(expected.schema);
  const { innerFirst, cyclic } = walk([root]);
  const parts = innerFirst.filter((node) => node.isReferenced && node !== root);
  const partName = ({ pointer }: SchemaNode): string =>
    newName(`${pascalCase(lastKeyOf(pointer))}Part`);
  const names = new Map(parts.map((node) => [node, partName(node)])).set(root, name);

  let zod = new Translation(names, true);
  // A branch that accepts too much would make z.xor() refuse a good message.
  if (zod.skipped.size > 0) zod = new Translation(names, false);

  const lines: string[] = [];
  let definition = name;
  if (!zod.isExact || expected.losses || holdsZodRule(expected.schema)) {
    const whole = newName(`${name}JsonSchema`);
    definition = `${whole} as typeof ${name}`;
    lines.push(
      '// The contract checks and publishes this exact schema, and takes only its types from Zod.\n' +
        `const ${whole}: unknown = ${literal(toSchemaDocument(expected), 2)};`,
    );
    if (zod.skipped.size > 0) zod.refine(root, whole);
  }
  for (const [node, expression] of zod.expressions) {
    lines.push(declaration(names.get(node) ?? '', expression, cyclic.has(node)));
  }
  return {
    source: lines.join('\n\n'),
    definition,
    skipped: [...zod.skipped],
    imports: [...zod.imports],
  };
}
