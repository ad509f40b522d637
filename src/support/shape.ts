import { InputError } from './input-error.ts';
import { isObject, type Json, type JsonObject } from './json.ts';

// Readers of one member of a document. Other tools write null for what is absent.

export const wrongShape = (pointer: string, wanted: string): InputError =>
  new InputError(`${pointer} must be ${wanted}`);

export function objectAt(value: unknown, pointer: string): JsonObject {
  if (value === undefined || value === null) return {};
  if (isObject(value)) return value as JsonObject;
  throw wrongShape(pointer, 'an object');
}

export function listAt(value: unknown, pointer: string): Json[] {
  if (value === undefined || value === null) return [];
  if (Array.isArray(value)) return value as Json[];
  throw wrongShape(pointer, 'a list');
}

export function nameAt(value: unknown, pointer: string): string {
  if (typeof value === 'string' && value !== '') return value;
  throw wrongShape(pointer, 'a string that is not empty');
}

/** Gives a value its type, or throws an InputError that names the place. */
export type Shape<Value> = (value: unknown, pointer: string) => Value;
export type Shaped<Of> = Of extends Shape<infer Value> ? Value : never;

function passing<Value>(wanted: string, test: (value: unknown) => boolean): Shape<Value> {
  return (value, pointer) => {
    if (test(value)) return value as Value;
    throw wrongShape(pointer, wanted);
  };
}

export const textAt = passing<string>('a string', (value) => typeof value === 'string');
export const flagAt = passing<boolean>('true or false', (value) => typeof value === 'boolean');
export const countAt = passing<number>('a count', (n) => Number.isInteger(n) && Number(n) >= 0);
const someObjectAt = passing<JsonObject>('an object', isObject);
const someListAt = passing<unknown[]>('a list', Array.isArray);

export const oneOf = <Word extends string>(...words: Word[]): Shape<Word> =>
  passing(`one of ${words.join(', ')}`, (value) => words.includes(value as Word));

export function optional<Value>(shape: Shape<Value>): Shape<Value | undefined> {
  return (value, pointer) =>
    value === undefined || value === null ? undefined : shape(value, pointer);
}

/** Like `optional`, for a null that is to be handed on. */
export function nullable<Value>(shape: Shape<Value>): Shape<Value | null | undefined> {
  return (value, pointer) => (value === null ? null : optional(shape)(value, pointer));
}

export function listOf<Item>(shape: Shape<Item>): Shape<Item[]> {
  return (value, pointer) =>
    someListAt(value, pointer).map((item, i) => shape(item, `${pointer}/${i}`));
}

type WithOptionalKeys<All> = Partial<All> & {
  [Key in keyof All as undefined extends All[Key] ? never : Key]: All[Key];
};

/** An object with these members. It keeps any others. */
export function members<All>(shapes: { [Key in keyof All]: Shape<All[Key]> }): Shape<
  WithOptionalKeys<All>
> {
  const entries = Object.entries<Shape<unknown>>(shapes);
  return (value, pointer) => {
    const object: Record<string, unknown> = { ...someObjectAt(value, pointer) };
    for (const [key, shape] of entries) {
      const member = shape(object[key], `${pointer}/${key}`);
      if (key in object) object[key] = member;
    }
    return object as WithOptionalKeys<All>;
  };
}
