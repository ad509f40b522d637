import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { evidence } from '../../../src/entries/tools.ts';
import { fixture } from '../../../src/authoring/evidence/rules/rule.ts';
import { folderWith } from '../../support/folder.ts';
import { content, shopDocument } from './shop.ts';

const reversed = (value: any): any =>
  Array.isArray(value)
    ? value.map(reversed)
    : typeof value === 'object'
      ? Object.fromEntries(
          Object.entries(value)
            .map(([k, v]) => [k, reversed(v)])
            .toReversed(),
        )
      : value;

test('the hash does not depend on the dialect, the file format, the order or the examples', async () => {
  const modern = reversed(shopDocument());
  const { Order } = modern.components.schemas;
  modern.openapi = '3.1.0';
  Order.required.reverse();
  Order.properties.total = { type: 'number', exclusiveMinimum: 0, examples: [1], 'x-owner': 'a' };
  Order.properties.note = { type: ['string', 'null'] };
  modern.paths['/orders'].get.parameters.reverse();
  const item = modern.paths['/orders/{id}'];
  modern.components.parameters = { id: item.parameters.pop() };
  item.get.parameters = [{ $ref: '#/components/parameters/id' }];
  const folder = folderWith({ 'api.yaml': stringify(modern) });

  const { hash, findings } = await evidence(shopDocument());
  expect(findings).toEqual([]);
  expect((await evidence(join(folder, 'api.yaml'))).hash).toBe(hash);
  Order.properties.note = { type: 'string' };
  expect((await evidence(modern)).hash).not.toBe(hash);
});

test('follows references into files beside the document, and no further', async () => {
  const replying = ($ref: string) => fixture({ responses: { 200: content({ $ref }) } }).document;
  const folder = folderWith({
    'api/near.json': replying('types/my%20pet.yaml'),
    'api/types/my pet.yaml': 'properties:\n  age: {type: int}\n  mother: {$ref: "#"}\n',
    'api/far.json': replying('../private.json'),
    'private.json': { description: 'hidden' },
  });
  const near = await evidence(join(folder, 'api/near.json'));
  expect(near.reference.$defs.my_pet).toMatchObject({
    properties: { mother: { $ref: '#/$defs/my_pet' } },
  });
  expect(near.findings).toMatchObject([{ path: 'types/my pet.yaml#/properties/age/type' }]);
  const far = await evidence(join(folder, 'api/far.json'));
  expect(far.findings).toMatchObject([{ code: 'unresolved-reference' }]);
  expect(JSON.stringify(far)).not.toContain('hidden');
});

test('only narrows the reference to some operations', async () => {
  const document = shopDocument();
  document.paths['/orders'].get.responses = {};
  document.components.schemas.Unused = { type: 'int' };
  expect((await evidence(document)).findings).toHaveLength(2);
  expect((await evidence(document, { only: ['getOrder'] })).findings).toEqual([]);
  await expect(evidence(document, { only: ['getOder'] })).rejects.toThrow('Did you mean getOrder?');
});

test("a seed's types become JSON Schema", async () => {
  const { reference, findings } = await evidence({
    auth: 'none',
    types: {
      Node: {
        id: 'uuid',
        'kids?': 'Node[]',
        tags: { '*': 'string' },
        n: { $json: { minimum: 1 } },
      },
    },
    operations: {
      tree: { route: 'GET /tree', returns: ['Node'] },
      bad: { route: '/b', returns: 'strng' },
    },
  });
  expect(reference.$defs.Node).toMatchObject({
    required: ['id', 'n', 'tags'],
    properties: {
      id: { format: 'uuid' },
      kids: { items: { $ref: '#/$defs/Node' } },
      tags: { additionalProperties: { type: 'string' } },
      n: { minimum: 1 },
    },
  });
  expect(findings).toMatchObject([
    { path: '/operations/bad/returns', fix: expect.stringContaining('string?') },
  ]);
});

test.each([
  [
    { swagger: '2.0' },
    'is Swagger 2, and evidence reads OpenAPI 3.0 and 3.1. Convert it first: npx',
  ],
  [{ openapi: '4.0.0' }, 'is OpenAPI 4.0.0'],
  [[], 'has neither'],
  [{ openapi: '3.1.0', paths: [] }, '/paths must be an object'],
  [{ operations: { a: { route: '/a', return: 'string' } } }, 'Did you mean returns?'],
  [{ operations: { a: 'FETCH /a' } }, '/operations/a/route must be'],
])('refuses %j', (document, reason) => expect(evidence(document)).rejects.toThrow(reason));
