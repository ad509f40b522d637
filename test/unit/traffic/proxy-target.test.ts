import { expect, test } from 'vitest';
import { targetAt } from '../../../src/checks/record/http/target.ts';

test.each([
  ['http://127.0.0.2:8000', 'shop.example'],
  ['http://[::1]:8000', 'shop.example'],
  ['http://localhost:8000', 'shop.example'],
  ['http://127.agents.example:8000', '127.agents.example:8000'],
])('%s is told that the host is %s', (url, host) => {
  const text = 'GET / HTTP/1.1\r\nHost: shop.example\r\n\r\n';
  const request = { method: 'GET', url: '/', status: 0, headers: new Map<string, string>(), text };
  expect(targetAt(new URL(url)).headFor(request)).toContain(`Host: ${host}\r\n`);
});
