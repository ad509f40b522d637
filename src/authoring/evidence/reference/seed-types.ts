import { isObject, type Json, type JsonObject } from '../../../support/json.ts';
import { childPointer } from '../../../support/pointer.ts';
import { didYouMean } from '../../../support/resemblance.ts';
import { wrongShape } from '../../../support/shape.ts';
import { FORMATS } from '../../../schema/formats.ts';
import { JSON_TYPES } from '../../../schema/keywords.ts';
import type { JsonSchema, JsonType } from '../../../schema/types.ts';
import type { ApiReading } from './reading.ts';
import { definitionRef } from './schema-reader.ts';

const ALTERNATIVE = /(?:'[^']*'|"[^"]*"|[^|])+/g;

/** No list of fields looks like this: `type` would be a field whose own type is object or array. */
const isJsonSchema = ({ type, properties, items }: JsonObject): boolean =>
  (type === 'object' && isObject(properties)) || (type === 'array' && isObject(items));

/** A field's name, and whether it is required: `note?` is not. */
export const fieldName = (key: string): [name: string, required: boolean] =>
  key.endsWith('?') ? [key.slice(0, -1), false] : [key, true];

/** Reads a seed's short way of writing types. */
export class SeedTypes {
  readonly #named: JsonObject;
  readonly #reading: ApiReading;
  /** The names that are used, and so need a definition. */
  readonly used = new Set<string>();

  constructor(named: JsonObject, reading: ApiReading) {
    this.#named = named;
    this.#reading = reading;
  }

  read(type: Json | undefined, at: string): JsonSchema {
    if (isObject(type) && type.$json !== undefined) {
      return this.#reading.schemas.read(type.$json, `${at}/$json`);
    }
    if (isObject(type) && isJsonSchema(type)) return this.#reading.schemas.read(type, at);
    return this.#reading.notes.from(at, this.#expand(type, at));
  }

  definitions(): Record<string, JsonSchema> {
    const read: [string, JsonSchema][] = [];
    for (const name of this.used) {
      const at = childPointer('/types', name);
      if (!/^[A-Za-z][\w.-]*$/.test(name)) throw wrongShape(at, 'named in letters and digits');
      read.push([name, this.read(this.#named[name], at)]);
    }
    return Object.fromEntries(read);
  }

  #expand(type: Json | undefined, at: string): Record<string, unknown> {
    if (typeof type === 'string') return this.#union(type, at);
    if (Array.isArray(type) && type.length === 1) {
      return { type: 'array', items: this.read(type[0], `${at}/0`) };
    }
    if (!isObject(type)) throw wrongShape(at, 'a type, a list of one type, or a map of fields');
    const { '*': rest, ...fields } = type;
    const names = Object.keys(fields).map((key) => [key, ...fieldName(key)] as const);
    const required = names.filter(([, , is]) => is).map(([, name]) => name);
    const properties = names.map(([key, name]) => [
      name,
      this.read(fields[key], childPointer(at, key)),
    ]);
    return {
      type: 'object',
      properties: Object.fromEntries(properties),
      required: required.length > 0 ? required.toSorted() : undefined,
      additionalProperties: rest === undefined ? undefined : this.read(rest, `${at}/*`),
    };
  }

  #union(text: string, at: string): Record<string, unknown> {
    const words = (text.match(ALTERNATIVE) ?? ['']).map((word) => word.trim());
    const literals = words.filter((word) => /^(['"]).*\1$/s.test(word));
    const branches = words.filter((word) => !literals.includes(word)).map((w) => this.#word(w, at));
    if (literals.length > 0) {
      branches.unshift({ type: 'string', enum: literals.map((word) => word.slice(1, -1)) });
    }
    return branches.length > 1 ? { anyOf: branches } : { ...branches[0] };
  }

  #word(word: string, at: string): Record<string, unknown> {
    if (word.endsWith('[]')) return { type: 'array', items: this.#word(word.slice(0, -2), at) };
    if (Object.hasOwn(this.#named, word)) {
      this.used.add(word);
      return { $ref: definitionRef(word) };
    }
    if (JSON_TYPES.includes(word as JsonType)) return { type: word };
    if (FORMATS.get(word)?.appliesTo === 'string') return { type: 'string', format: word };
    if (word !== 'any') {
      const hint = didYouMean(word, [
        ...Object.keys(this.#named),
        ...JSON_TYPES,
        ...FORMATS.keys(),
      ]);
      const fix = `Declare it under types, or put it in quotes if it is a value.${hint}`;
      this.#reading.notes.fault('unresolved-reference', at, `is "${word}", which is no type.`, fix);
    }
    return {};
  }
}
