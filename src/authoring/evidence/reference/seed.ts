import type { Json, JsonObject } from '../../../support/json.ts';
import { childPointer } from '../../../support/pointer.ts';
import { nameAt, objectAt, wrongShape } from '../../../support/shape.ts';
import { refuseUnknownOptions } from '../../../support/options.ts';
import { authorization } from './openapi-auth.ts';
import { type ApiReading, serverAddress, splitRoute, textOf } from './reading.ts';
import { fieldName, SeedTypes } from './seed-types.ts';
import {
  type ApiReference,
  type AuthScheme,
  type Content,
  METHODS,
  type Operation,
  type Parameter,
  templateNames,
} from './types.ts';

/** A seed has one scheme, under this name. */
export const SEED_SCHEME = 'api';

const SEED_KEYS = ['name', 'version', 'baseUrl', 'auth', 'types', 'operations', 'probes'];
const OPERATION_KEYS = 'route description auth path query headers body status returns errors';
const PARAMETER_KEYS = { path: 'path', query: 'query', headers: 'header' } as const;

function readScheme(auth: Json | undefined): AuthScheme | undefined {
  if (auth === undefined || auth === 'none') return undefined;
  const given = typeof auth === 'string' ? { type: auth } : objectAt(auth, '/auth');
  refuseUnknownOptions('/auth', given, ['type', 'header', 'query', 'env']);
  const { type = 'bearer', header, query } = given as JsonObject;
  if (query !== undefined) return { in: 'query', name: nameAt(query, '/auth/query') };
  if (header !== undefined) {
    return { in: 'header', name: nameAt(header, '/auth/header').toLowerCase() };
  }
  if (type === 'bearer' || type === 'basic') return authorization(type);
  throw wrongShape('/auth', 'none, bearer, basic, {header: NAME} or {query: NAME}');
}

function readOperation(
  written: Json | undefined,
  at: string,
  types: SeedTypes,
  { notes }: ApiReading,
): Omit<Operation, 'name'> {
  const given = typeof written === 'string' ? { route: written } : objectAt(written, at);
  refuseUnknownOptions(at, given, OPERATION_KEYS.split(' '));
  const [method = '', route = ''] = splitRoute(textOf(given.route)) ?? [];
  if (!METHODS.includes(method)) {
    throw wrongShape(`${at}/route`, 'a method and a path, like GET /pets/{id}');
  }
  if (given.auth !== undefined && given.auth !== 'none') throw wrongShape(`${at}/auth`, 'none');
  const path = route.replace(/(?<=\/):(\w+)/g, '{$1}');
  function content(type: Json | undefined, place: string): Content {
    if (type === undefined || type === 'none') {
      return notes.from(place, { mediaTypes: type ? [] : ['*/*'] });
    }
    return notes.from(place, { mediaTypes: ['application/json'], schema: types.read(type, place) });
  }
  const untyped = Object.fromEntries(templateNames(path).map((name) => [name, 'string']));
  const parameters = Object.entries(PARAMETER_KEYS).flatMap(([key, place]) => {
    const fields = { ...(key === 'path' && untyped), ...objectAt(given[key], `${at}/${key}`) };
    return Object.entries(fields).map(([field, type]): Parameter => {
      const [name, required] = fieldName(field);
      const where = childPointer(`${at}/${key}`, field);
      return notes.from(where, {
        name: place === 'header' ? name.toLowerCase() : name,
        in: place,
        required,
        schema: types.read(type, where),
        separator: place === 'query' ? undefined : ',',
      });
    });
  });
  const errors = Object.entries(objectAt(given.errors, `${at}/errors`)).map(([status, type]) => [
    status,
    content(type, childPointer(`${at}/errors`, status)),
  ]);
  return {
    method,
    path,
    description: textOf(given.description),
    auth: given.auth === 'none' ? [] : undefined,
    parameters,
    body:
      given.body === undefined
        ? undefined
        : Object.assign(content(given.body, `${at}/body`), { required: true }),
    responses: Object.fromEntries([
      [textOf(given.status) || '2XX', content(given.returns, `${at}/returns`)],
      ...errors,
    ]) as Record<string, Content>,
  };
}

export function readSeed(root: JsonObject, reading: ApiReading): ApiReference {
  refuseUnknownOptions('the seed', root, SEED_KEYS);
  const named = objectAt(root.types, '/types');
  const types = new SeedTypes(named, reading);
  reading.defineAll(named, (name) => types.used.add(name));
  const scheme = readScheme(root.auth);
  const everywhere = scheme ? [[SEED_SCHEME]] : root.auth === 'none' ? [] : undefined;
  const operations = Object.entries(objectAt(root.operations, '/operations'))
    .filter(([name]) => reading.wants(name))
    .map(([name, written]) => {
      const at = childPointer('/operations', name);
      const operation = readOperation(written, at, types, reading);
      return reading.notes.from(at, { name, ...operation, auth: operation.auth ?? everywhere });
    });
  const definitions = types.definitions();
  return {
    format: 1,
    title: textOf(root.name),
    version: textOf(root.version),
    servers: root.baseUrl ? [serverAddress(textOf(root.baseUrl))] : [],
    auth: scheme ? { [SEED_SCHEME]: scheme } : {},
    operations,
    $defs: { ...reading.schemas.definitions(), ...definitions },
  };
}
