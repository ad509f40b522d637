// Calls a second through each recording proxy, beside a bare Node proxy that only forwards.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Agent, createServer, request } from 'node:http';
import { createInterface } from 'node:readline';
import { CLI, median, printTable, scratchFolder } from './measure.js';

const ROUNDS = 11;
const CALLS = 5000;
const AT_ONCE = 16;
const JSON_TYPE = { 'content-type': 'application/json' };

const BARE_HTTP = `
  const http = require('node:http');
  const agent = new http.Agent({ keepAlive: true });
  const server = http.createServer((request, response) => {
    const { method, url: path, headers } = request;
    const options = { host: '127.0.0.1', port: process.argv[1], method, path, headers, agent };
    request.pipe(http.request(options, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    }));
  }).listen(0, '127.0.0.1', () => console.log('http://127.0.0.1:' + server.address().port));`;
const BARE_STDIO = `
  const [, command, ...args] = process.argv;
  const server = require('node:child_process').spawn(command, args);
  process.stdin.pipe(server.stdin);
  server.stdout.pipe(process.stdout);`;

const ARGUMENTS = {
  customerId: 'c-2041',
  amount: 1250.5,
  currency: 'EUR',
  note: 'March, two seats',
};

function callOf(protocol, id, tools) {
  const name = `tool_${id % tools}`;
  const message = {
    messageId: `m${id}`,
    metadata: { skillId: name },
    parts: [{ data: ARGUMENTS }],
  };
  if (protocol === 'JSON') return { name, ...ARGUMENTS };
  if (protocol === 'A2A') return { jsonrpc: '2.0', id, method: 'SendMessage', params: { message } };
  return { jsonrpc: '2.0', id, method: 'tools/call', params: { name, arguments: ARGUMENTS } };
}

function answerTo({ id, method }) {
  const data = { invoiceId: 'inv-1', total: 1250.5, status: 'open' };
  if (!method) return data;
  const message = { messageId: `r${id}`, role: 'ROLE_AGENT', parts: [{ data }] };
  const result = method === 'tools/call' ? { content: [], structuredContent: data } : { message };
  return { jsonrpc: '2.0', id, result };
}

const STDIO_SERVER = `
  require('node:readline').createInterface(process.stdin).on('line', (line) => {
    process.stdout.write(JSON.stringify((${answerTo.toString()})(JSON.parse(line))) + '\\n');
  });`;

const cwd = scratchFolder();
const start = (args) => spawn(process.execPath, args, { cwd });

function onBody(message, use) {
  let text = '';
  message.on('data', (chunk) => (text += chunk)).on('end', () => use(text));
}

async function httpClient(proxy) {
  const url = /http\S+/.exec(await once(proxy.stdout, 'data'))[0];
  const agent = new Agent({ keepAlive: true });
  proxy.on('exit', () => agent.destroy());
  return (call) =>
    new Promise((resolve) => {
      const options = { method: 'POST', path: `/${call.name ?? 'rpc'}`, headers: JSON_TYPE, agent };
      request(url, options, (response) => onBody(response, resolve)).end(JSON.stringify(call));
    });
}

function stdioClient(proxy) {
  const waiting = new Map();
  createInterface(proxy.stdout).on('line', (line) => waiting.get(JSON.parse(line).id)());
  return (call) =>
    new Promise((resolve) => {
      waiting.set(call.id, resolve);
      proxy.stdin.write(`${JSON.stringify(call)}\n`);
    });
}

async function callsPerSecond(send, protocol, tools, atOnce) {
  let id = 0;
  const started = performance.now();
  const caller = async () => {
    while (id < CALLS) await send(callOf(protocol, id++, tools));
  };
  await Promise.all(Array.from({ length: atOnce }, caller));
  return (CALLS * 1000) / (performance.now() - started);
}

async function compare(transport, protocol, atOnce, [bare, ours], clientOf) {
  const [sendBare, sendOurs] = await Promise.all([bare, ours].map(clientOf));
  const runs = [
    [sendBare, 1],
    [sendOurs, 1],
    [sendOurs, 1000],
  ];
  const rates = runs.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [i, [send, tools]] of runs.entries()) {
      rates[i].push(await callsPerSecond(send, protocol, tools, atOnce));
    }
  }
  const summary = once(ours.stderr, 'data');
  for (const proxy of [bare, ours]) proxy.kill();
  const written = /Recorded ([\d,]+)/.exec(await summary)?.[1].replaceAll(',', '');
  if (Number(written) !== ROUNDS * CALLS * 4) throw new Error('Messages were not recorded.');
  const [bareRate, oneTool] = rates.map(median);
  // Runs of one round are neighbours in time, so their ratio is the steadiest figure.
  const shareOf = (run) => median(rates[run].map((rate, round) => rate / rates[0][round]));
  return {
    proxy: `${protocol} over ${transport}, ${atOnce} at once`,
    'bare, calls/s': bareRate,
    'recording, calls/s': oneTool,
    'share of bare': shareOf(1),
    'share with 1,000 tools': shareOf(2),
  };
}

const target = createServer((incoming, response) =>
  onBody(incoming, (text) => {
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify(answerTo(JSON.parse(text))));
  }),
).listen(0, '127.0.0.1');
await once(target, 'listening');
const { port } = target.address();

const rows = [];
for (const protocol of ['JSON', 'MCP', 'A2A']) {
  const routes = Array.from({ length: 1000 }, (_, i) => `--route=POST /tool_${i}=tool_${i}`);
  const proxies = [
    start(['-e', BARE_HTTP, String(port)]),
    start([CLI, 'record', 'http', '--target', `http://127.0.0.1:${port}`, ...routes]),
  ];
  rows.push(await compare('HTTP', protocol, AT_ONCE, proxies, httpClient));
}
target.close();
for (const atOnce of [1, AT_ONCE]) {
  const server = [process.execPath, '-e', STDIO_SERVER];
  const proxies = [start(['-e', BARE_STDIO, ...server]), start([CLI, 'record', 'mcp', ...server])];
  rows.push(await compare('stdio', 'MCP', atOnce, proxies, stdioClient));
}
printTable('Recording proxies, with a server that does no work', rows);
