import { pointerKeys } from '../../support/pointer.ts';
import { canonicalJson } from '../../support/canonical.ts';
import { JSON_TYPES } from '../../schema/keywords.ts';
import {
  conjuncts,
  isUnconstrained,
  possibleTypes,
  typeOf,
  typesToName,
} from '../../schema/nodes.ts';
import type { JsonType, Loss, SchemaNode } from '../../schema/types.ts';
import { accepts } from '../../schema/validate.ts';
import { isWidened } from '../../schema/zod-rule/zod-rule.ts';
import { firstAnnotation, constraintsOf, described } from './constraints.ts';
import {
  closed,
  type ClosedObject,
  deriveArray,
  deriveObject,
  type Deriving,
  type DerivedField,
} from './derive-containers.ts';
import type { Derived } from './encoding.ts';
import type { VendorMode } from './vendors.ts';
import { isComposite } from '../../support/json.ts';

/** Unions beside other keywords multiply. Past this many branches, the rest are asked for as JSON text. */
const MAX_BRANCHES = 2000;
const MAX_REPEATED_VALUES = 16;

const JSON_TEXT: Derived = {
  type: 'string',
  description: 'A JSON value, written as text.',
  encoding: 'json-text',
};
const NULL: Derived = { type: 'null' };

/** Nothing is allowed. No vendor can say so, so the contract will refuse what the model gives. */
const IMPOSSIBLE: Derived = { type: 'null' };

type Union = readonly SchemaNode[];

interface DerivedEntry {
  /** Absent while it is being derived. */
  schema?: Derived;
  /** Its name under `$defs`, once something refers to it. */
  name?: string;
  fieldDepth: number;
  /** Whether it refers back to a schema around it, with no field in between. */
  closesCycle?: boolean;
}

function anyOf(branches: Derived[]): Derived {
  const flat = branches.flatMap((branch) =>
    branch.anyOf && Object.keys(branch).length === 1 ? (branch.anyOf as Derived[]) : [branch],
  );
  const possible = flat.filter((branch) => branch !== IMPOSSIBLE);
  if (possible.length < 2) return possible[0] ?? IMPOSSIBLE;
  const distinct = new Map(possible.map((branch) => [canonicalJson(branch), branch]));
  const [first = IMPOSSIBLE, ...others] = distinct.values();
  return others.length === 0 ? first : { anyOf: [first, ...others] };
}

/** Whether a schema that is referred to stays under `$defs`. Vendors count each copy against their limits. */
function isWorthSharing({ type, anyOf: branches, enum: values, encoding }: Derived): boolean {
  if (Array.isArray(values)) return !encoding && values.length > MAX_REPEATED_VALUES;
  return !!branches || type === 'object' || type === 'array';
}

function addsNothingTo(union: Union, part: SchemaNode): boolean {
  const others = Object.entries(part).filter(([key, value]) => key !== 'allOf' && value !== union);
  return isUnconstrained(Object.fromEntries(others) as SchemaNode);
}

function deriveValues(values: readonly unknown[], { takesAnyShape }: VendorMode): Derived {
  if (values.some(isComposite)) {
    return { ...JSON_TEXT, enum: values.map((value) => canonicalJson(value)) };
  }
  const kindOf = (value: unknown): string => (value === null ? 'null' : typeof value);
  return anyOf(
    [...new Set(values.map(kindOf))].map((type) => {
      const listed = values.filter((value) => kindOf(value) === type);
      if (type === 'null') return NULL;
      // Gemini lists only strings and numbers.
      if (type === 'boolean' && takesAnyShape)
        return { type, description: `Only ${listed.join(' or ')}.` };
      return {
        type: listed.every((value) => typeOf(value) === 'integer') ? 'integer' : type,
        enum: listed,
      };
    }),
  );
}

class Derivation implements Deriving {
  readonly mode: VendorMode;
  readonly definitions = new Map<string, Derived>();
  readonly #widened: ReadonlySet<string>;
  readonly #entries = new Map<string, DerivedEntry>();
  readonly #names = new Set<string>();
  #branches = 0;
  #depth = 0;
  #fieldDepth = 0;
  #closesCycle = false;

  constructor(mode: VendorMode, losses: readonly Loss[]) {
    this.mode = mode;
    this.#widened = new Set(
      losses.filter((loss) => loss.direction === 'accepts-more').map((loss) => loss.path),
    );
  }

  /** The subschemas that must all hold. A model is asked for what was meant, not all that is tolerated. */
  #partsOf(nodes: readonly SchemaNode[]): SchemaNode[] {
    const parts = new Set(nodes.flatMap(conjuncts));
    for (const holder of parts) {
      const meant = this.#isWidened(holder) && holder.anyOf?.[0];
      if (meant) for (const part of conjuncts(meant)) parts.add(part);
    }
    return [...parts];
  }

  #isWidened({ pointer, source }: SchemaNode): boolean {
    return this.#widened.has(pointer) || isWidened(source);
  }

  value(nodes: readonly SchemaNode[]): Derived {
    const parts = this.#partsOf(nodes);
    if (
      this.#depth >= this.mode.depth &&
      parts.every((part) => possibleTypes(part).some((type) => /object|array/.test(type)))
    ) {
      return described(JSON_TEXT, firstAnnotation(parts, 'description'));
    }
    const isBareReference = (part: SchemaNode): boolean =>
      Object.keys(part.source).join() === '$ref';
    const key = parts
      .filter((part) => !isBareReference(part))
      .map(({ id }) => id)
      .join();
    const known = this.#entries.get(key);
    if (known?.schema) {
      this.#closesCycle ||= !!known.closesCycle;
      return known.schema;
    }
    if (known) return this.#backReference(known, parts);

    const entry: DerivedEntry = { fieldDepth: this.#fieldDepth };
    this.#entries.set(key, entry);
    const closedBefore = this.#closesCycle;
    this.#closesCycle = false;
    const fallback = firstAnnotation(parts, 'default');
    const derived = this.#alternatives(parts, new Set());
    const notes = [
      firstAnnotation(parts, 'description'),
      fallback !== undefined && `The default is ${canonicalJson(fallback)}.`,
    ];
    let schema = derived === IMPOSSIBLE ? derived : described(derived, ...notes);
    const isShared = parts.some((part) => part.isReferenced) && isWorthSharing(schema);
    if (entry.name !== undefined || isShared) {
      this.definitions.set(this.#name(entry, parts), schema);
      schema = { $ref: `#/$defs/${entry.name}` };
    }
    entry.closesCycle = this.#closesCycle;
    this.#closesCycle ||= closedBefore;
    return (entry.schema = schema);
  }

  #backReference(entry: DerivedEntry, parts: readonly SchemaNode[]): Derived {
    const { cycles } = this.mode;
    const hasField = this.#fieldDepth > entry.fieldDepth;
    if (cycles === 'none' || (cycles === 'through-optional' && !hasField)) {
      return described(JSON_TEXT, 'It has the same form as the value that holds it.');
    }
    this.#closesCycle = true;
    return { $ref: `#/$defs/${this.#name(entry, parts)}` };
  }

  #name(entry: DerivedEntry, parts: readonly SchemaNode[]): string {
    if (entry.name !== undefined) return entry.name;
    const written = pointerKeys(parts.find((part) => part.isReferenced)?.pointer ?? '').at(-1);
    const wanted = (written || 'message').replace(/\W/g, '_');
    entry.name = this.#names.has(wanted) ? `${wanted}-${this.#names.size}` : wanted;
    this.#names.add(entry.name);
    return entry.name;
  }

  /** Splits on each union in turn, so that a branch is merged with all that stands beside it. */
  #alternatives(parts: readonly SchemaNode[], split: ReadonlySet<Union>): Derived {
    const holder = parts.filter((part) => !this.#isWidened(part));
    const union = holder
      .flatMap((part) => [part.anyOf, part.oneOf])
      .find((each) => each && !split.has(each));
    if (!union) return this.#merged(parts);
    const standsAlone = split.size === 0 && parts.every((part) => addsNothingTo(union, part));
    if (!standsAlone && (this.#branches += union.length) > MAX_BRANCHES) return JSON_TEXT;
    const branches = union.map((branch) => {
      if (standsAlone) return this.value([branch]);
      const merged = this.#alternatives(
        [...new Set([...parts, ...this.#partsOf([branch])])],
        new Set([...split, union]),
      );
      return merged === IMPOSSIBLE
        ? merged
        : described(merged, firstAnnotation([branch], 'description'));
    });
    // A string could not be told from JSON text beside it.
    const isFree =
      branches.some(({ encoding }) => encoding === 'json-text') &&
      branches.some(({ type, encoding }) => type === 'string' && !encoding);
    return isFree ? JSON_TEXT : anyOf(branches);
  }

  #merged(parts: readonly SchemaNode[]): Derived {
    const listed = parts.find(({ values }) => values)?.values;
    if (listed)
      return deriveValues(
        listed.filter((value) => parts.every((part) => accepts(part, value))),
        this.mode,
      );
    const possible = JSON_TYPES.filter((type) =>
      parts.every((part) => possibleTypes(part).includes(type)),
    );
    const types = possible.length < JSON_TYPES.length ? possible : impliedTypes(parts);
    if (!types) return this.mode.takesAnyShape ? {} : JSON_TEXT;
    return anyOf(typesToName(types).map((type) => this.#ofType(parts, type)));
  }

  #ofType(parts: readonly SchemaNode[], type: JsonType): Derived {
    if (type !== 'object' && type !== 'array')
      return { type, ...constraintsOf(parts, type, this.mode.takes) };
    this.#depth++;
    const derived = type === 'object' ? deriveObject(parts, this) : deriveArray(parts, this);
    this.#depth--;
    return derived;
  }

  closedObject(fields: readonly DerivedField[]): ClosedObject {
    const closedBefore = this.#closesCycle;
    const required: string[] = [];
    this.#fieldDepth++;
    const properties = fields.map(({ key, nodes, isRequired }): [string, Derived] => {
      this.#closesCycle = false;
      const schema = this.value(nodes);
      const breaksCycle = this.#closesCycle && this.mode.cycles === 'through-optional';
      if (this.mode.requiresAll || (isRequired && !breaksCycle)) required.push(key);
      if (isRequired || !this.mode.requiresAll) return [key, schema];
      const keepsNull =
        schema.encoding !== 'json-text' &&
        this.#partsOf(nodes).every(
          (part) => possibleTypes(part).includes('null') && accepts(part, null),
        );
      const { description, ...bare } = schema;
      const nullable = {
        anyOf: [anyOf([bare, NULL])].flatMap((all) => all.anyOf ?? all),
        description,
      };
      return [key, keepsNull ? nullable : { ...nullable, encoding: 'null-for-absent' }];
    });
    this.#fieldDepth--;
    this.#closesCycle = closedBefore;
    return closed(Object.fromEntries(properties), required);
  }
}

/** A schema with fields or items but no `type` is meant as an object or a list. */
function impliedTypes(parts: readonly SchemaNode[]): JsonType[] | undefined {
  if (parts.some(({ properties, required }) => properties ?? required)) return ['object'];
  return parts.some(({ items, prefixItems }) => items ?? prefixItems) ? ['array'] : undefined;
}

/** The schema that fits a vendor's mode, with the encodings that lead back to `root`'s values. */
export function derive(
  root: SchemaNode,
  losses: readonly Loss[],
  mode: VendorMode,
  needsObject: boolean,
): Derived {
  const derivation = new Derivation(mode, losses);
  const derived = derivation.value([root]);
  const { definitions } = derivation;
  const top = definitions.get(String(derived.$ref).slice('#/$defs/'.length)) ?? derived;
  const schema: Derived =
    top.type === 'object' || !needsObject
      ? top
      : { ...closed({ value: derived }), encoding: 'wrapped' };
  const text = JSON.stringify([schema, ...definitions.values()]);
  const used = new Set(Array.from(text.matchAll(/"#\/\$defs\/([\w-]+)"/g), ([, name]) => name));
  const $defs = [...definitions].filter(([name]) => used.has(name));
  return $defs.length > 0 ? { ...schema, $defs: Object.fromEntries($defs) } : schema;
}
