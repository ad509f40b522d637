import { closed, keyed, schemaWithFields, times } from '../inputs.js';

const TEXT = { type: 'string' };

/** A word for a number, since a digit would mark a key or a step of a path as data. */
export const word = (n) => `w${String(n).replace(/\d/g, (digit) => 'abcdefghij'[digit])}`;

export const jsonLines = (messages) => messages.map((each) => `${JSON.stringify(each)}\n`).join('');

export const message = (type, body, more) => ({ from: 'shop', to: 'app', type, body, ...more });

/** Entities that refer to one another in cycles, and all to one long enum, under one tagged union. */
export function linkedEntities(entities) {
  const ref = (name) => ({ $ref: `#/$defs/${name}` });
  const entity = (n) => {
    const links = keyed(4, (link) => [
      `link${link}`,
      ref(word((n * 7 + link * 13 + 1) % entities)),
    ]);
    return closed({ kind: { const: word(n) }, id: TEXT, country: ref('country'), ...links }, [
      'kind',
      'id',
    ]);
  };
  return {
    ...closed({ entity: { oneOf: times(entities, (n) => ref(word(n))) } }),
    $defs: { country: { enum: times(200, word) }, ...keyed(entities, (n) => [word(n), entity(n)]) },
  };
}

/** The files of a fleet's published schemas: ten types for each agent. */
export function publishedFiles(types) {
  return keyed(types, (n) => [
    `schemas/agent-${Math.floor(n / 10)}/sends/agent-${n % 7}/${word(n)}.schema.json`,
    { ...schemaWithFields(20).schema, title: word(n) },
  ]);
}

export const RESOURCE = { id: 7, owner: { name: 'a', email: 'a@example.com' }, tags: ['new'] };

/** An OpenAPI document with `GET /<word>/{id}` for each operation. Each returns `RESOURCE`. */
export function openApi(operations) {
  const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
  const resource = (n) =>
    closed(
      {
        id: { type: 'integer', minimum: 1, maximum: 1000 + n, readOnly: true },
        owner: ref('Person'),
        tags: { type: 'array', items: TEXT },
        reviewers: { type: 'array', items: ref('Person') },
        ...keyed(10, (field) => [word(field), { ...TEXT, nullable: true }]),
      },
      ['id', 'owner'],
    );
  const get = (n) => ({
    operationId: `get_${word(n)}`,
    parameters: [{ name: 'id', in: 'path', required: true, schema: TEXT }],
    responses: {
      200: { content: { 'application/json': { schema: ref(word(n)), example: RESOURCE } } },
    },
  });
  const Person = closed(
    { name: TEXT, email: { ...TEXT, format: 'email' }, manager: ref('Person') },
    ['name'],
  );
  return {
    openapi: '3.0.3',
    info: { title: 'Resources', version: '1' },
    security: [],
    paths: keyed(operations, (n) => [`/${word(n)}/{id}`, { get: get(n) }]),
    components: { schemas: { Person, ...keyed(operations, (n) => [word(n), resource(n)]) } },
  };
}

export const order = (n) => ({
  id: `${String(n).padStart(8, '0')}-7a4d-4e9b-8c55-0d1e2f3a4b5c`,
  state: ['open', 'paid', 'void'][n % 3],
  payment: n % 2 ? { via: 'card', last: '4242' } : { via: 'cash', till: n % 9 },
  lines: times(1 + (n % 4), (line) => ({ sku: `sku-${n + line}`, price: line + 0.5 })),
});
