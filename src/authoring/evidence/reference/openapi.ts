import { isJsonType, isObject, type Json, type JsonObject } from '../../../support/json.ts';
import { childPointer } from '../../../support/pointer.ts';
import { listAt, nameAt, objectAt, wrongShape } from '../../../support/shape.ts';
import type { JsonSchema } from '../../../schema/types.ts';
import { readSchemes, readSecurity } from './openapi-auth.ts';
import { nameFromRoute, type ApiReading, serverAddress, textOf } from './reading.ts';
import {
  type ApiReference,
  bareMediaType,
  type Content,
  type Location,
  LOCATIONS,
  METHODS,
  type Operation,
  type Parameter,
} from './types.ts';

interface LocatedObject {
  object: JsonObject;
  at: string;
}

const SEPARATORS = new Map([
  ['spaceDelimited', ' '],
  ['pipeDelimited', '|'],
]);
/** OpenAPI has other places for these, and says to ignore them as parameters. */
const RESERVED_HEADERS = ['accept', 'content-type', 'authorization'];

function member(
  { documents }: ApiReading,
  value: Json | undefined,
  at: string,
): LocatedObject | undefined {
  const found = documents.dereference(value, at);
  return found && { object: objectAt(found.value, found.at), at: found.at };
}

function readServers(servers: Json | undefined, at: string): string[] {
  return listAt(servers, at).map((server, index) => {
    const { url, variables } = objectAt(server, `${at}/${index}`);
    const defaults = objectAt(variables, `${at}/${index}/variables`);
    const filled = textOf(url).replace(/\{([^{}]*)\}/g, (whole, name: string) =>
      isObject(defaults[name]) ? textOf(defaults[name].default) : whole,
    );
    return serverAddress(filled);
  });
}

/** The schema of a parameter or a media type, whose examples are noted for the rules. */
function readSchemaOf(reading: ApiReading, { object, at }: LocatedObject): JsonSchema | undefined {
  if (object.schema === undefined) return undefined;
  const schema = reading.schemas.read(object.schema, `${at}/schema`);
  const note = (value: Json | undefined, place: string): void => {
    if (value !== undefined) reading.notes.examples.push({ schema, value, at: place });
  };
  note(object.example, `${at}/example`);
  for (const [name, each] of Object.entries(isObject(object.examples) ? object.examples : {})) {
    const example = reading.documents.dereference(each, childPointer(`${at}/examples`, name));
    if (isObject(example?.value)) note(example.value.value, `${example.at}/value`);
  }
  return schema;
}

function readContent(reading: ApiReading, { object, at }: LocatedObject): Content {
  const content = objectAt(object.content, `${at}/content`);
  const written = Object.keys(content).toSorted();
  const chosen = [
    (type: string) => type === 'application/json',
    isJsonType,
    (type: string) => /\*$|form/.test(type),
  ]
    .map((is) => written.find((type) => is(bareMediaType(type))))
    .find((type) => type !== undefined);
  const media = chosen && member(reading, content[chosen], childPointer(`${at}/content`, chosen));
  const mediaTypes = [...new Set(written.map(bareMediaType))].toSorted();
  return reading.notes.from(at, {
    mediaTypes,
    schema: media ? readSchemaOf(reading, media) : undefined,
  });
}

function readParameters(reading: ApiReading, { object, at }: LocatedObject): Parameter[] {
  return listAt(object.parameters, `${at}/parameters`).flatMap((value, index) => {
    const found = member(reading, value, `${at}/parameters/${index}`);
    if (!found) return [];
    const { required, style, explode, description } = found.object;
    const place = found.object.in as Location;
    if (!LOCATIONS.includes(place)) throw wrongShape(`${found.at}/in`, LOCATIONS.join(' or '));
    const written = nameAt(found.object.name, `${found.at}/name`);
    const name = place === 'header' ? written.toLowerCase() : written;
    if (place === 'header' && RESERVED_HEADERS.includes(name)) return [];
    const schema = readSchemaOf(reading, found) ?? readContent(reading, found).schema ?? {};
    if (isObject(schema) && typeof description === 'string') Object.assign(schema, { description });
    const isRepeated = place === 'query' && (explode ?? (style ?? 'form') === 'form');
    const separator = isRepeated ? undefined : (SEPARATORS.get(textOf(style)) ?? ',');
    const parameter = { name, in: place, required: required === true, schema, separator };
    return [reading.notes.from(`${at}/parameters/${index}`, parameter)];
  });
}

function readResponses(
  reading: ApiReading,
  { object, at }: LocatedObject,
): Record<string, Content> {
  const responses = Object.entries(objectAt(object.responses, `${at}/responses`))
    .filter(([status]) => !status.startsWith('x-'))
    .map(([status, value]) => {
      const found = member(reading, value, childPointer(`${at}/responses`, status));
      const content = found ? readContent(reading, found) : { mediaTypes: ['*/*'], schema: {} };
      return [status.replace(/xx$/, 'XX'), content];
    });
  return Object.fromEntries(responses) as Record<string, Content>;
}

function readOperation(
  reading: ApiReading,
  item: LocatedObject,
  path: string,
  method: string,
  authOf: (operation: LocatedObject) => Operation['auth'],
): Operation[] {
  if (item.object[method.toLowerCase()] === undefined) return [];
  const at = `${item.at}/${method.toLowerCase()}`;
  const object = objectAt(item.object[method.toLowerCase()], at);
  const name = textOf(object.operationId) || nameFromRoute(method, path);
  if (!reading.wants(name)) return [];
  if (!textOf(object.operationId)) {
    const fix = 'Give it an operationId, which names its tool.';
    reading.notes.fault('unnamed-operation', at, `has no name, so it is called ${name}.`, fix);
  }
  const own = readParameters(reading, { object, at });
  const inherited = readParameters(reading, item).filter(
    (shared) => !own.some((each) => each.name === shared.name && each.in === shared.in),
  );
  const body = object.requestBody && member(reading, object.requestBody, `${at}/requestBody`);
  const servers = [
    readServers(object.servers, `${at}/servers`),
    readServers(item.object.servers, `${item.at}/servers`),
  ].find(({ length }) => length > 0);
  const operation = {
    name,
    method,
    path,
    description: [object.summary, object.description].map(textOf).filter(Boolean).join('\n\n'),
    servers,
    auth: authOf({ object, at }),
    parameters: [...inherited, ...own],
    body: body
      ? Object.assign(readContent(reading, body), { required: body.object.required === true })
      : undefined,
    responses: readResponses(reading, { object, at }),
  };
  return [reading.notes.from(at, operation)];
}

export function readOpenApi(root: JsonObject, reading: ApiReading): ApiReference {
  const { documents, notes, schemas } = reading;
  const components = objectAt(root.components, '/components');
  const declared = objectAt(components.securitySchemes, '/components/securitySchemes');
  const everywhere = readSecurity(root.security, '/security', declared, notes);
  const authOf = ({ object, at }: LocatedObject): Operation['auth'] =>
    readSecurity(object.security, `${at}/security`, declared, notes) ?? everywhere;
  reading.defineAll(objectAt(components.schemas, '/components/schemas'), (name, value) =>
    schemas.define({ value, at: childPointer('/components/schemas', name) }),
  );
  const paths = objectAt(root.paths, '/paths');
  const operations = Object.keys(paths)
    .filter((path) => !path.startsWith('x-'))
    .toSorted()
    .flatMap((path) => {
      const item = member(reading, paths[path], childPointer('/paths', path));
      return item
        ? METHODS.flatMap((method) => readOperation(reading, item, path, method, authOf))
        : [];
    });
  const { title, version } = objectAt(root.info, '/info');
  return {
    format: 1,
    title: textOf(title),
    version: textOf(version),
    servers: readServers(root.servers, '/servers'),
    auth: readSchemes(declared, documents, notes),
    operations,
    $defs: schemas.definitions(),
  };
}
