import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** Answers `METHOD /path` from a table, with a document or a function of the request. */
export async function fakeServer(routes) {
  const requests = [];
  const server = createServer(async (incoming, outgoing) => {
    const url = new URL(incoming.url, 'http://fake');
    const sent = await text(incoming);
    const request = {
      line: `${incoming.method} ${url.pathname}`,
      query: decodeURIComponent(url.search),
      headers: incoming.headers,
      body: sent && JSON.parse(sent),
    };
    requests.push(request);
    const route = routes[request.line] ?? (() => ({ status: 404 }));
    const reply = typeof route === 'function' ? route(request) : { body: route };
    const { status = 200, headers = {}, body = {} } = reply;
    outgoing.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const sentTo = (line) => requests.filter((request) => request.line === line);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, sentTo };
}
