import { text } from 'node:stream/consumers';
import { serve } from '../../support/http-server.ts';

/** Answers `METHOD /path` from a table, with a document or a function of the request. */
export async function fakeServer(routes) {
  const requests = [];
  const address = await serve(async (incoming, outgoing) => {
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
  const sentTo = (line) => requests.filter((request) => request.line === line);
  return { url: address, requests, sentTo };
}
