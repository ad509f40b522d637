import { messageOf } from '../../../support/input-error.ts';
import { isObject } from '../../../support/json.ts';
import { lastKeyOf } from '../../../support/pointer.ts';
import { examplesOf } from '../../../checks/lint/rules/general.ts';
import { checkKeywords, isSchema, mapSubschemas } from '../../../schema/keywords.ts';
import { toUnicodePattern } from '../../../schema/pattern.ts';
import type { JsonSchema, SchemaObject } from '../../../schema/types.ts';
import type { Documents, Located } from './documents.ts';
import type { Notes } from './notes.ts';

type Keywords = Record<string, unknown>;

const LEFT_OUT =
  /^(x-|(examples?|xml|externalDocs|discriminator|nullable|definitions|\$(id|schema|defs|comment|anchor))$)/;
/** OpenAPI 3.0 ignores what stands beside a `$ref`, but authors plainly mean these. */
const BESIDE_REFERENCE = /^(\$ref|description|readOnly|writeOnly)$/;
const BOUNDS = [
  ['exclusiveMinimum', 'minimum'],
  ['exclusiveMaximum', 'maximum'],
] as const;

const sortedSet = (names: unknown[]): string[] => [...new Set(names as string[])].toSorted();

export const definitionRef = (name: string): string => `#/$defs/${name}`;

/** A boolean exclusive bound is OpenAPI 3.0's way to qualify the plain one. */
function withNumericBounds(entries: [string, unknown][]): [string, unknown][] {
  const keywords = new Map(entries);
  for (const [exclusive, plain] of BOUNDS) {
    const isExclusive = keywords.get(exclusive);
    if (typeof isExclusive !== 'boolean') continue;
    keywords.delete(exclusive);
    if (!isExclusive || !keywords.has(plain)) continue;
    keywords.set(exclusive, keywords.get(plain)).delete(plain);
  }
  return [...keywords];
}

function withNull(schema: Keywords): Keywords {
  const { type, enum: values } = schema;
  if (
    ['$ref', 'allOf', 'anyOf', 'oneOf', 'not', 'const'].some((key) => schema[key] !== undefined)
  ) {
    const { description, readOnly, writeOnly, ...inner } = schema;
    return { description, readOnly, writeOnly, anyOf: [inner, { type: 'null' }] };
  }
  if (type !== undefined) schema.type = sortedSet([type, 'null'].flat());
  if (Array.isArray(values) && !values.includes(null)) schema.enum = [...values, null];
  return schema;
}

/** Turns OpenAPI's schemas into JSON Schema 2020-12, and gathers what they refer to. */
export class SchemaReader {
  readonly #documents: Documents;
  readonly #notes: Notes;
  readonly #ignoresSiblings: boolean;
  readonly #names = new Map<string, string>();
  readonly #targets = new Map<string, Located>();

  constructor(documents: Documents, notes: Notes, ignoresSiblings: boolean) {
    this.#documents = documents;
    this.#notes = notes;
    this.#ignoresSiblings = ignoresSiblings;
  }

  read = (source: unknown, at: string): JsonSchema => {
    if (!isSchema(source)) {
      const fix = 'Write one, like {type: string}.';
      this.#notes.fault('invalid-schema', at, 'is not a schema.', fix);
      return {};
    }
    if (typeof source === 'boolean') return source;
    const isBare = this.#ignoresSiblings && source.$ref !== undefined;
    const kept = Object.entries(source).filter(([keyword]) =>
      isBare ? BESIDE_REFERENCE.test(keyword) : !LEFT_OUT.test(keyword),
    );
    const sound = withNumericBounds(kept).filter((entry) => this.#isSound(entry, at));
    let schema = mapSubschemas(Object.fromEntries(sound), at, this.read);
    if (typeof schema.$ref === 'string') {
      const target = this.#documents.follow(schema.$ref, at);
      schema.$ref = target && definitionRef(this.#asParent(target, at) ?? this.define(target));
    }
    if (Array.isArray(schema.required)) schema.required = sortedSet(schema.required);
    if (Array.isArray(schema.type)) schema.type = sortedSet(schema.type);
    if (isObject(source.discriminator)) this.#discriminate(schema, source, at);
    if (source.nullable === true) schema = withNull(this.#notes.from(at, schema));
    for (const [place, value] of isBare ? [] : examplesOf(source)) {
      this.#notes.examples.push({ schema, value, at: `${at}/${place}` });
    }
    return this.#notes.from(at, schema);
  };

  /** The name in `$defs` of the schema at a place. */
  define(target: Located, key = target.at): string {
    let name = this.#names.get(key);
    if (name !== undefined) return name;
    const last = lastKeyOf(`/${target.at}`);
    const stem = last.replace(/\.\w+#$/, '').replace(/[^\w.-]/g, '_') || 'schema';
    name = stem;
    for (let copy = 2; this.#targets.has(name); copy++) name = `${stem}_${copy}`;
    this.#names.set(key, name);
    this.#targets.set(name, target);
    return name;
  }

  /** Call it last. Reading one definition may add others, which are then read in turn. */
  definitions(): Record<string, JsonSchema> {
    const read: [string, JsonSchema][] = [];
    for (const [name, { value, at }] of this.#targets) read.push([name, this.read(value, at)]);
    return Object.fromEntries(read);
  }

  /**
   * A union's branch often extends the union itself, which would be a loop. It means what the branches
   * have in common. Gives the name of that, if the reference at `at` is such a one.
   */
  #asParent(target: Located, at: string): string | undefined {
    const child = /^(.*)\/allOf\/\d+$/s.exec(at)?.[1];
    if (child === undefined || !isObject(target.value)) return undefined;
    const { oneOf, anyOf, ...common } = target.value;
    const isChild = (branch: unknown): boolean =>
      isObject(branch) &&
      typeof branch.$ref === 'string' &&
      this.#documents.placeOf(branch.$ref, target.at) === child;
    const extendsUnion = [oneOf, anyOf].flat().some(isChild);
    return extendsUnion
      ? this.define({ value: common, at: target.at }, `common ${target.at}`)
      : undefined;
  }

  #isSound([keyword, value]: [string, unknown], at: string): boolean {
    try {
      checkKeywords({ [keyword]: value }, '');
      if (keyword === 'pattern') toUnicodePattern(value as string);
      return true;
    } catch (error) {
      const message = messageOf(error).replace(/^is not a valid JSON Schema: \S+ /, '');
      const sentence = /[.?]$/.test(message) ? message : `${message}.`;
      this.#notes.fault('invalid-schema', `${at}/${keyword}`, sentence, 'Correct or remove it.');
      return false;
    }
  }

  /** A discriminator picks the branch, so branches may overlap, and a mapping gives their tags. */
  #discriminate(schema: Keywords, source: SchemaObject, at: string): void {
    const keyword = schema.oneOf ? 'oneOf' : 'anyOf';
    const { propertyName, mapping } = source.discriminator as Keywords;
    if (!schema[keyword] || typeof propertyName !== 'string') return;
    if (keyword === 'oneOf' && schema.anyOf) return;
    const branches = (schema[keyword] as JsonSchema[]).map((branch, index) => {
      const { $ref } = (source[keyword] as Keywords[])[index] ?? {};
      const tags = Object.entries(isObject(mapping) ? mapping : {})
        .filter(
          ([, target]) => $ref === target || $ref === `#/components/schemas/${String(target)}`,
        )
        .map(([tag]) => tag);
      if (tags.length === 0) return branch;
      const tag = this.#notes.from(`${at}/discriminator/mapping`, { enum: tags.toSorted() });
      return { allOf: [branch], properties: { [propertyName]: tag } };
    });
    delete schema.oneOf;
    schema.anyOf = branches;
  }
}
