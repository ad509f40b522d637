#!/usr/bin/env node
// A Pact plugin, which speaks just enough gRPC for the stock verifier to load it.
// It matches text/x-shout if the text holds "HEY", and has the transport `horn`, on $HORN_PORT alone.
import { createServer } from 'node:http2';
import { buffer } from 'node:stream/consumers';

/** A Protobuf field of bytes. All here are shorter than 128, so one byte holds the length. */
function field(number, ...parts) {
  const bytes = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([(number << 3) | 2, bytes.length]), bytes]);
}

const [TRANSPORT, SUCCESS] = [
  [8, 2],
  [8, 1],
];
const PORT = Buffer.from(Float64Array.of(Number(process.env.HORN_PORT)).buffer);
const mismatch = (text) => Buffer.concat([field(3, text), field(4, '$')]);

const ANSWERS = {
  InitPlugin: () => [
    field(1, field(2, 'shout'), field(3, field(1, 'content-types'), field(2, 'text/x-shout'))),
    field(1, TRANSPORT, field(2, 'horn')),
  ],
  CompareContents: (asked) =>
    asked.includes('HEY')
      ? []
      : [field(3, field(1, '$'), field(2, field(1, mismatch('too quiet'))))],
  PrepareInteractionForVerification: () => [field(2, field(1, field(1, 'text/x-shout')))],
  VerifyInteraction: (asked) => [
    field(2, asked.includes(PORT) ? SUCCESS : field(3, field(2, mismatch('no horn')))),
  ],
};

const server = createServer((request, response) => {
  void buffer(request).then((asked) => {
    const answer = Buffer.concat(ANSWERS[request.url.split('/').pop()]?.(asked) ?? []);
    response.setHeader('content-type', 'application/grpc');
    response.addTrailers({ 'grpc-status': '0' });
    response.end(Buffer.concat([Buffer.from([0, 0, 0, 0, answer.length]), answer]));
  });
}).listen(0, '127.0.0.1', () => {
  console.log(JSON.stringify({ port: server.address().port, serverKey: 'key' }));
});
