import { json } from 'node:stream/consumers';
import { serve } from '../../support/http-server.ts';

export const TOKEN = 'opensesame';
export const CUSTOMER = 'Zenobia Quill';

const order = (id: number) => ({
  id,
  total: 12.5,
  state: 'packed',
  customer: { name: CUSTOMER },
  createdAt: '2027-01-02T03:04:05Z',
  note: null,
});

export const content = (schema: object) => ({ content: { 'application/json': { schema } } });

/** A true description of the server. `coupon` and `since` exist, but no call shows them. */
export function shopDocument(): any {
  const Order = { $ref: '#/components/schemas/Order' };
  return {
    openapi: '3.0.3',
    info: { title: 'Shop', version: '1' },
    servers: [{ url: '/v1' }],
    security: [{ bearerAuth: [] }],
    paths: {
      '/orders': {
        get: {
          operationId: 'listOrders',
          parameters: [
            { name: 'limit', in: 'query', schema: { type: 'integer', minimum: 1 } },
            { name: 'since', in: 'query', schema: { type: 'string' } },
          ],
          responses: { '2XX': content({ type: 'array', items: Order }) },
        },
        post: {
          operationId: 'createOrder',
          requestBody: { required: true, ...content(Order) },
          responses: { 201: content(Order), default: content({ type: 'object' }) },
        },
      },
      '/orders/{id}': {
        parameters: [{ name: 'id', in: 'path', required: true, schema: { type: 'integer' } }],
        get: {
          operationId: 'getOrder',
          summary: 'One order',
          responses: { 200: content(Order), 404: content({ type: 'object' }) },
        },
      },
    },
    components: {
      securitySchemes: { bearerAuth: { type: 'http', scheme: 'bearer' } },
      schemas: {
        Order: {
          type: 'object',
          required: ['id', 'total', 'state'],
          properties: {
            id: { type: 'integer', readOnly: true },
            total: { type: 'number', minimum: 0, exclusiveMinimum: true },
            state: { type: 'string', enum: ['open', 'packed'], readOnly: true },
            customer: { type: 'object', properties: { name: { type: 'string' } } },
            createdAt: { type: 'string', format: 'date-time' },
            note: { type: 'string', nullable: true },
            coupon: { type: 'string' },
          },
        },
      },
    },
  };
}

export async function serveShop() {
  const requests: string[] = [];
  const url = await serve(async (request, response) => {
    const { method, url: address = '', headers } = request;
    requests.push(`${method} ${address}`);
    const answer = (status: number, body: unknown) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const id = /^\/v1\/orders\/(\d)$/.exec(address)?.[1];
    if (headers.authorization !== `Bearer ${TOKEN}`) return answer(401, {});
    if (id) return answer(200, order(Number(id)));
    if (!/^\/v1\/orders(\?|$)/.test(address)) return answer(404, {});
    if (method === 'GET') return answer(200, [order(1), order(2)]);
    const { total } = (await json(request)) as { total: unknown };
    return typeof total === 'number' ? answer(201, order(3)) : answer(400, {});
  });
  return { url, requests };
}
