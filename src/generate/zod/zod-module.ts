import { isObject } from '../../finding/json.ts';
import { pointerKeys } from '../../finding/pointer.ts';
import { JSON_TYPES } from '../../schema/keywords.ts';
import {
  conjuncts,
  inPlaceNodes,
  innerNodes,
  isUnconstrained,
  possibleTypes,
  reachableNodes,
} from '../../schema/nodes.ts';
import { resolveSchema } from '../../schema/resolve.ts';
import type { JsonSchema, SchemaNode } from '../../schema/types.ts';
import { unionTag } from '../../schema/union-tag.ts';
import { accepts } from '../../schema/validate.ts';
import { pascalCase } from '../unique-names.ts';
import { ofType, type Translator } from './by-type.ts';
import { constant, enclosed, type Expression, literal, union, UNKNOWN } from './expression.ts';

/** The declarations that define one schema in Zod. */
export interface ZodDeclarations {
  source: string;
  /** Pointers to the keywords that they leave out, so that they accept more than the schema. */
  skipped: string[];
  usesFormats: boolean;
  /** Whether a contract made from them would accept and publish just what the schema says. */
  isExact: boolean;
}

/** The annotations that are carried over, with the type that Zod demands of them, if any. */
const ANNOTATIONS = {
  title: 'string',
  description: 'string',
  deprecated: 'boolean',
  default: '',
  examples: '',
};

function annotated({ code, type }: Expression, { source }: SchemaNode): Expression {
  const notes = Object.entries(ANNOTATIONS).flatMap(([keyword, demanded]) => {
    const note = isObject(source) ? source[keyword] : undefined;
    const fits = note !== undefined && (demanded === '' || typeof note === demanded);
    return fits ? [`${keyword}: ${literal(note)}`] : [];
  });
  return { code: notes.length > 0 ? `${code}.meta(${enclosed('{', notes, '}')})` : code, type };
}

function listed(node: SchemaNode, values: readonly unknown[]): Expression {
  const members = values.filter((value) => accepts(node, value));
  const each = union(members.map(constant));
  if (members.length < 2 || members.some((value) => typeof value !== 'string')) return each;
  return {
    ...each,
    code: `z.enum(${enclosed(
      '[',
      members.map((value) => literal(value)),
      ']',
    )})`,
  };
}

/** Whether no value can meet two of the branches, by its type or by a tag that all require. */
function areDisjoint(branches: readonly SchemaNode[]): boolean {
  const tag = unionTag(branches);
  const hasTag = (branch: SchemaNode): boolean =>
    conjuncts(branch).some(({ required }) => tag && required?.includes(tag.key));
  const isTagged =
    tag?.untagged.length === 0 && [...tag.tagged.values()].every((b) => b.length === 1);
  return JSON_TYPES.every((type) => {
    const typed = branches.filter((branch) => possibleTypes(branch).includes(type));
    return typed.length < 2 || (type === 'object' && isTagged && typed.every(hasTag));
  });
}

const restrictsOtherKeys = (node: SchemaNode): boolean =>
  (!!node.additionalProperties && !isUnconstrained(node.additionalProperties)) ||
  inPlaceNodes(node).some(restrictsOtherKeys);

const isInCycle = (node: SchemaNode): boolean =>
  [...inPlaceNodes(node), ...innerNodes(node)].some((next) => reachableNodes(next).has(node));

class Module implements Translator {
  readonly declarations: string[] = [];
  readonly skipped = new Set<string>();
  usesFormats = false;
  isExact = true;
  readonly #names = new Map<SchemaNode, string>();
  readonly #declared = new Set<SchemaNode>();
  readonly #newName: (wanted: string) => string;

  constructor(newName: (wanted: string) => string) {
    this.#newName = newName;
  }

  skip({ pointer }: SchemaNode, keyword: string): void {
    this.skipped.add(`${pointer}/${keyword}`);
    this.approximate();
  }

  approximate(): void {
    this.isExact = false;
  }

  useFormat(): void {
    this.usesFormats = true;
  }

  declare(node: SchemaNode, name: string): void {
    this.#names.set(node, name);
    const { code, type } = this.#inline(node);
    this.#declared.add(node);
    this.declarations.push(
      node.isReferenced && isInCycle(node)
        ? `export type ${name} = ${type};\nexport const ${name}: z.ZodType<${name}, ${name}> = ${code} as z.ZodType<${name}, ${name}>;`
        : `export const ${name} = ${code};\nexport type ${name} = z.infer<typeof ${name}>;`,
    );
  }

  expression(node: SchemaNode): Expression {
    if (!node.isReferenced) return this.#inline(node);
    if (!this.#names.has(node)) {
      const wanted = `${pascalCase(pointerKeys(node.pointer).at(-1) ?? '')}Part`;
      this.declare(node, this.#newName(wanted));
    }
    const name = this.#names.get(node) ?? '';
    return { code: this.#declared.has(node) ? name : `z.lazy(() => ${name})`, type: name };
  }

  #inline(node: SchemaNode): Expression {
    if (node.values) return annotated(listed(node, node.values), node);
    if (node.not) this.skip(node, 'not');
    if (node.condition) this.skip(node, 'if');
    const { allOf = [], anyOf, oneOf } = node;
    const combined = allOf.map((member) => this.expression(member));
    if (anyOf) combined.push(union(anyOf.map((branch) => this.expression(branch))));
    if (oneOf) {
      const branches = oneOf.map((branch) => this.expression(branch));
      const mayOverlap = !areDisjoint(oneOf);
      // A branch that accepts too much would make z.xor() refuse a good message.
      const isLoose = mayOverlap && oneOf.some((branch) => this.#leavesOut(branch));
      if (isLoose) this.skip(node, 'oneOf');
      combined.push(union(branches, mayOverlap && !isLoose ? 'z.xor(' : 'z.union('));
    }
    const members = [this.#own(node), ...combined].filter((member) => member.code !== UNKNOWN.code);
    // An intersection in Zod lets one side declare a key that the other side forbids.
    if (members.length > 1 && restrictsOtherKeys(node)) this.skip(node, 'allOf');
    const whole = members.reduce(
      (a, b) =>
        a === UNKNOWN ? b : { code: `${a.code}.and(${b.code})`, type: `(${a.type} & ${b.type})` },
      UNKNOWN,
    );
    return annotated(whole, node);
  }

  #leavesOut(branch: SchemaNode): boolean {
    const pointers = new Set([...reachableNodes(branch)].map(({ pointer }) => pointer));
    return [...this.skipped].some((at) => pointers.has(at.slice(0, at.lastIndexOf('/'))));
  }

  /** What the node asks by its own keywords, beside those that combine subschemas. */
  #own(node: SchemaNode): Expression {
    const { allOf, anyOf, oneOf, not: _not, condition: _condition, types, ...rest } = node;
    const possible = possibleTypes(node);
    const narrows = possibleTypes({ ...rest, allOf, anyOf, oneOf }).length > possible.length;
    if (isUnconstrained(rest) && !(types && narrows)) return UNKNOWN;
    const distinct = possible.filter((type) => type !== 'integer' || !possible.includes('number'));
    return union(distinct.map((type) => ofType(this, node, type)));
  }
}

/** Declares `name` as a Zod schema and a type, after the parts that it refers to. */
export function zodDeclarations(
  schema: JsonSchema,
  name: string,
  newName: (wanted: string) => string,
): ZodDeclarations {
  const module = new Module(newName);
  module.declare(resolveSchema(schema), name);
  const { declarations, skipped, usesFormats, isExact } = module;
  return { source: declarations.join('\n\n'), skipped: [...skipped], usesFormats, isExact };
}
