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
