import type { Json, JsonObject } from '../../../support/json.ts';
import type { Documents } from './documents.ts';
import type { SchemaReader } from './schema-reader.ts';
import type { Notes } from './notes.ts';

/** What the readers of OpenAPI and of seeds share while they go through one document. */
export interface ApiReading {
  documents: Documents;
  notes: Notes;
  schemas: SchemaReader;
  /** Whether the operation of this name was asked for. It also notes that the name exists. */
  wants(name: string): boolean;
  /** Visits named schemas in a fixed order, unless only some operations were asked for. */
  defineAll(named: JsonObject, define: (name: string, value: Json | undefined) => void): void;
}

/** YAML reads `version: 2` as a number. */
export const textOf = (value: unknown): string =>
  typeof value === 'string' || typeof value === 'number' ? String(value).trim() : '';

/** `GET /pets/{id}` gives `get_pets_by_id`. */
export function nameFromRoute(method: string, path: string): string {
  const words = path.replaceAll('{', ' by ').match(/[\p{L}\p{N}]+/gu) ?? [];
  return [method.toLowerCase(), ...words].join('_');
}

/** The method and the rest of `GET /pets/{id}`. A bare path is a GET. */
export function splitRoute(route: string): [method: string, path: string] | undefined {
  const [, method = 'GET', path] = /^(?:([a-z]+) +)?(\/.*)$/is.exec(route.trim()) ?? [];
  return path === undefined ? undefined : [method.toUpperCase(), path];
}

/** Without a user and a password, which are never stored, and without a last slash. */
export const serverAddress = (url: string): string => url.replace(/(?<=\/\/)[^/]*@|\/$/g, '');

/** What follows the origin of a server's address, which may hold variables or be only a path. */
export const serverPath = (url: string): string => url.replace(/^[^/]*\/\/[^/]*/, '');
