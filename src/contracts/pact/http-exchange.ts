import type { Json, JsonObject } from '../../support/json.ts';
import type { HttpExchange } from './model.ts';
import { objectAt } from '../../support/shape.ts';
import { mapValues } from '../../support/lists.ts';

const texts = (value: Json): string[] =>
  (Array.isArray(value) ? value : [value]).map((each) =>
    typeof each === 'string' ? each : JSON.stringify(each),
  );

function headersAt(value: unknown, pointer: string): Record<string, string> {
  const entries = Object.entries(objectAt(value, pointer));
  return Object.fromEntries(entries.map(([name, v]) => [name.toLowerCase(), texts(v).join(', ')]));
}

export function queryOf(params: URLSearchParams): Record<string, string[]> {
  return Object.fromEntries([...params.keys()].map((name) => [name, params.getAll(name)]));
}

function queryAt(value: unknown, pointer: string): Record<string, string[]> {
  if (typeof value === 'string') return queryOf(new URLSearchParams(value));
  return mapValues(objectAt(value, pointer), texts);
}

export function readHttpExchange(
  request: JsonObject,
  response: JsonObject,
  pointer: string,
): HttpExchange {
  return {
    method: typeof request.method === 'string' ? request.method.toUpperCase() : 'GET',
    path: typeof request.path === 'string' ? request.path : '/',
    query: queryAt(request.query, `${pointer}/request/query`),
    headers: headersAt(request.headers, `${pointer}/request/headers`),
    status: Number(response.status ?? 200),
    responseHeaders: headersAt(response.headers, `${pointer}/response/headers`),
  };
}
