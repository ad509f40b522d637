// Seeded messages for the schemas of real tools and protocols. Ajv picks those that are valid.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { keyed, times } from '../inputs.js';
import { SHARED } from '../measure.js';

let seed = 1;
const below = (limit) => (seed = (seed * 48_271) % 2_147_483_647) % limit;
const pick = (items) => items[below(items.length)];

const WORDS = 'open the pull request and add a short note on what has changed'.split(' ');
const FORMATTED = { uri: 'https://example.com/a/b?c=1', byte: 'aGVsbG8=', date: '2027-01-31' };
const MAX_DEPTH = 5;

function valueOf(schema, root, depth) {
  const { $ref, anyOf, oneOf, allOf, properties = {}, required = [], minimum = 0 } = schema;
  const inner = (part = {}) => valueOf(part, root, depth + 1);
  const few = (make) => times(depth < MAX_DEPTH ? 1 + below(3) : 0, make);
  if (schema === true) return pick(WORDS);
  if ($ref) return valueOf(root.$defs[$ref.split('/').at(-1)], root, depth);
  if ('const' in schema) return schema.const;
  if (schema.enum) return pick(schema.enum);
  if (allOf) return Object.assign({}, ...allOf.map((part) => valueOf(part, root, depth)));
  if ((anyOf ?? oneOf) && !schema.properties) return valueOf(pick(anyOf ?? oneOf), root, depth);
  const type = pick([schema.type ?? (schema.properties ? 'object' : 'string')].flat());
  if (type === 'array') return few(() => inner(schema.items));
  if (type === 'integer' || type === 'number') return minimum + below(schema.maximum ?? 500);
  if (type === 'string')
    return FORMATTED[schema.format] ?? times(1 + below(6), () => pick(WORDS)).join(' ');
  if (type !== 'object') return type === 'null' ? null : below(2) === 0;
  if (!schema.properties && schema.additionalProperties !== false)
    return keyed(few(() => 0).length, () => [pick(WORDS), inner(schema.additionalProperties)]);
  const keys = Object.keys(properties).filter(
    (key) => required.includes(key) || (depth < MAX_DEPTH && below(2)),
  );
  return Object.fromEntries(keys.map((key) => [key, inner(properties[key])]));
}

function typesOf(schemas) {
  const ajv = addFormats(new Ajv2020({ strict: false, logger: false }));
  const types = schemas.flatMap(([name, given]) => {
    const schema = { ...given, $schema: undefined };
    const isValid = ajv.compile(schema);
    const bodies = times(200, () => valueOf(schema, schema, 0)).filter((body) => isValid(body));
    return bodies.length > 0 ? { name, schema, bodyOf: () => pick(bodies) } : [];
  });
  return { types };
}

const read = (file) => readFileSync(join(SHARED, 'data', file), 'utf8');

const tools = (file) => () =>
  typesOf(JSON.parse(read(file)).tools.map(({ name, inputSchema }) => [name, inputSchema]));

/** The last revision of each definition. */
const protocol = (name) => () => {
  const pairs = read('schema-pairs/evolution.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const own = pairs.filter(({ id }) => id.startsWith(name));
  return typesOf([...new Map(own.map(({ id, receiver }) => [id.split('/')[1], receiver]))]);
};

export const REAL_SHAPES = {
  'github-tools': tools('mcp-upgrades/github-1.10.1.json'),
  'playwright-tools': tools('mcp-upgrades/playwright-0.0.88.json'),
  'airline-tools': tools('tau/tools-airline.json'),
  mcp: protocol('mcp'),
  a2a: protocol('a2a'),
};
