import type { JsonSchema } from '../../../schema/types.ts';

export const LOCATIONS = ['path', 'query', 'header', 'cookie'] as const;
export const METHODS = ['GET', 'HEAD', 'OPTIONS', 'POST', 'PUT', 'PATCH', 'DELETE', 'TRACE'];
export const SAFE_METHODS = ['GET', 'HEAD', 'OPTIONS'];

export type Location = (typeof LOCATIONS)[number];

export interface Parameter {
  name: string;
  in: Location;
  required: boolean;
  schema: JsonSchema;
  /** What joins a list into one value. Absent where the name is repeated for each item. */
  separator?: string | undefined;
}

export interface Content {
  /** In lower case and without parameters. Empty when there is no body. */
  mediaTypes: string[];
  /** Of JSON where that is offered, and of a form otherwise. */
  schema?: JsonSchema | undefined;
}

export interface Operation {
  name: string;
  method: string;
  path: string;
  description?: string | undefined;
  /** Only where it differs from the API's. */
  servers?: string[] | undefined;
  /** Alternatives, each a list of schemes. Empty for no credentials; absent when nothing is said. */
  auth?: string[][] | undefined;
  parameters: Parameter[];
  body?: (Content & { required: boolean }) | undefined;
  /** By status, range (`2XX`) or `default`. */
  responses: Record<string, Content>;
}

/** Where a credential goes. `prefix` is the word before it, such as `Bearer`. */
export interface AuthScheme {
  in: 'header' | 'query' | 'cookie' | 'tls';
  name: string;
  prefix?: string | undefined;
}

/** One form for every kind of document. Its schemas are JSON Schema 2020-12 and refer to `$defs`. */
export interface ApiReference {
  format: 1;
  title: string;
  version: string;
  servers: string[];
  auth: Record<string, AuthScheme>;
  operations: Operation[];
  $defs: Record<string, JsonSchema>;
}

export const bareMediaType = (header: string): string =>
  header.replace(/;.*/s, '').trim().toLowerCase();

export const templateNames = (path: string): string[] =>
  Array.from(path.matchAll(/\{([^{}]*)\}/g), ([, name = '']) => name);
