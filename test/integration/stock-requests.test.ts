import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { agentPact } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { serve } from '../support/http-server.ts';

const REQUESTS = [
  { headers: { 'Content-Type': 'application/json' }, body: 7 },
  { headers: { 'content-type': 'application/x-www-form-urlencoded' }, body: 'a[b]=1&c=%20' },
  { body: 'x'.repeat(200_000) },
];

test("the provider gets each request as the pact has it, which Pact JS's proxy would not give", async () => {
  const seen: unknown[] = [];
  const url = await serve(async (request, response) => {
    seen.push([request.url, request.headers['content-type'], String(await buffer(request))]);
    response.end();
  });
  const interactions = REQUESTS.map((request, index) => ({
    description: `request ${index}`,
    request: { method: 'PUT', path: `/${index}`, ...request },
    response: { status: 200 },
  }));
  const names = { consumer: { name: 'billing' }, provider: { name: 'shop' } };
  const metadata = { pactSpecification: { version: '3.0.0' } };
  const cwd = folderWith({ 'pacts/p.json': { ...names, interactions, metadata } });
  const flags = ['--sender', 'shop', '--url', `${url}/base`, '--samples', '1'];
  expect(await agentPact(['verify', ...flags], { cwd })).toMatchObject({ status: 0 });
  expect(seen.toSorted((a, b) => String(a).localeCompare(String(b)))).toEqual([
    ['/base/0', 'application/json', '7'],
    ['/base/1', 'application/x-www-form-urlencoded', 'a[b]=1&c=%20'],
    ['/base/2', undefined, 'x'.repeat(200_000)],
  ]);
});
