import { join } from 'node:path';
import { folderWith } from './folder.ts';

const contents = (content: unknown) => ({
  content,
  contentType: 'application/json',
  encoded: false,
});

export const objectWith = (properties: Record<string, unknown>, more = {}) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  ...more,
});

/** A one-way interaction, as agent-pact writes it. */
export const messageOf = (type: string, schema: unknown, more = {}) => ({
  type: 'Asynchronous/Messages',
  description: type,
  contents: contents({}),
  comments: { agentPact: { format: 1, type, schema } },
  ...more,
});

export const callOf = (
  type: string,
  { request, response, example }: { request: unknown; response: unknown; example: unknown },
  more = {},
) => ({
  type: 'Synchronous/Messages',
  description: type,
  request: { contents: contents(example) },
  response: [{ contents: contents({}) }],
  comments: { agentPact: { format: 1, type, request, response } },
  ...more,
});

export const pactOf = (consumer: string, provider: string, interactions: unknown[]) => ({
  consumer: { name: consumer },
  provider: { name: provider },
  interactions,
  metadata: { pactSpecification: { version: '4.0' } },
});

/** A project in which `shop` has to meet these interactions of `billing`. */
export function shopProject(interactions: unknown[], files: Record<string, unknown> = {}) {
  const cwd = folderWith({
    'pacts/billing-shop.json': pactOf('billing', 'shop', interactions),
    ...files,
  });
  return { cwd, folders: { pacts: join(cwd, 'pacts'), schemas: join(cwd, 'schemas') } };
}
