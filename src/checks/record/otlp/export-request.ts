// One OTLP export, over HTTP or gRPC: what it asks, and how it is answered.

import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Http2ServerRequest, Http2ServerResponse } from 'node:http2';
import { gunzipSync } from 'node:zlib';
import { messageOf } from '../../../support/input-error.ts';
import { isObject, jsonOrText } from '../../../support/json.ts';
import { spansOfOtlpProtobuf } from '../../../traffic/traces/otlp-protobuf.ts';
import { isOtlpJson, spansOfOtlpJson } from '../../../traffic/traces/otlp.ts';
import type { TraceSpan } from '../../../traffic/traces/span.ts';

export type ExportRequest = IncomingMessage | Http2ServerRequest;
export type ExportResponse = ServerResponse | Http2ServerResponse;

export const MAX_EXPORT_BYTES = 32 * 2 ** 20;

/** gRPC's code for each HTTP status. Exporters send again after 503, and after no other of these. */
const GRPC_CODES = { 400: 3, 401: 16, 403: 7, 404: 12, 405: 12, 413: 8, 415: 12, 503: 14 };
/** A gRPC message follows a byte that says whether it is compressed, and four with its length. */
const FRAME_HEAD_BYTES = 5;
const MAX_REASON_LENGTH = 127;
const HTTP_PATH = /\/v1\w*\/(traces|logs|metrics|profiles)\/?(?:\?|$)/;
const GRPC_PATH = /^\/opentelemetry\.proto\.collector\.(trace|logs|metrics|profiles)\..*\/Export$/;

export class RefusedExport extends Error {
  readonly status: keyof typeof GRPC_CODES;

  constructor(status: RefusedExport['status'], reason: string) {
    super(reason);
    this.status = status;
  }
}

export const tooLarge = (): RefusedExport =>
  new RefusedExport(413, `is larger than the limit of ${MAX_EXPORT_BYTES / 2 ** 20} MiB`);

function formatOf({ headers }: ExportRequest): string | undefined {
  return /^application\/(?:x-)?(grpc|protobuf|json)(?:\+proto)?\s*(?:;|$)/.exec(
    headers['content-type']?.toLowerCase() ?? '',
  )?.[1];
}

/** Whether it brings traces, rather than another signal. Throws if it is no export at all. */
export function bringsTraces(request: ExportRequest): boolean {
  const format = formatOf(request);
  const signal = (format === 'grpc' ? GRPC_PATH : HTTP_PATH).exec(request.url ?? '')?.[1];
  if (!signal) throw new RefusedExport(404, 'has an unknown path. Traces go to /v1/traces');
  if (request.method !== 'POST') throw new RefusedExport(405, 'is not a POST');
  if (!format) throw new RefusedExport(415, 'is not application/x-protobuf or application/json');
  return signal.startsWith('trace');
}

function decompressed(bytes: Buffer, encoding: unknown = 'identity'): Buffer {
  if (encoding === 'identity') return bytes;
  if (encoding !== 'gzip') throw new RefusedExport(415, 'has a compression other than gzip');
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_EXPORT_BYTES });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge();
    throw new RefusedExport(400, 'is not valid gzip');
  }
}

/** The message in a body, without its frame and its compression. */
export function unpacked(request: ExportRequest, body: Buffer): Buffer {
  const { headers } = request;
  if (formatOf(request) !== 'grpc') return decompressed(body, headers['content-encoding']);
  const message = body.subarray(FRAME_HEAD_BYTES);
  if (body.length < FRAME_HEAD_BYTES || body.readUInt32BE(1) !== message.length) {
    throw new RefusedExport(400, 'is not one gRPC message');
  }
  return body[0] === 0 ? message : decompressed(message, headers['grpc-encoding']);
}

export function spansIn(request: ExportRequest, message: Buffer): TraceSpan[] {
  try {
    if (formatOf(request) !== 'json') return spansOfOtlpProtobuf(message);
    const document = jsonOrText(new TextDecoder().decode(message));
    if (isOtlpJson(document)) return spansOfOtlpJson(document);
    // JSON leaves an empty list out.
    if (isObject(document) && Object.keys(document).length === 0) return [];
    throw new Error(typeof document === 'string' ? 'is not valid JSON' : 'has no "resourceSpans"');
  } catch (error) {
    throw new RefusedExport(400, messageOf(error));
  }
}

/** A google.rpc.Status with only its message, field 2, whose length must fit in one byte. */
function protobufStatus(reason: string): Buffer {
  const text = Buffer.from(reason.slice(0, MAX_REASON_LENGTH), 'ascii');
  return Buffer.concat([Buffer.of(0x12, text.length), text]);
}

/** Answers in the request's own format. Success is an empty message. */
export function answer(request: ExportRequest, to: ExportResponse, refusal?: RefusedExport): void {
  // The two kinds of response have these methods in common.
  const response = to as ServerResponse;
  const format = formatOf(request);
  const reason = refusal && `The export ${refusal.message}.`;
  if (format === 'grpc') {
    response.writeHead(200, { 'content-type': 'application/grpc', 'grpc-accept-encoding': 'gzip' });
    response.addTrailers({
      'grpc-status': refusal ? GRPC_CODES[refusal.status] : 0,
      ...(reason && { 'grpc-message': encodeURIComponent(reason) }),
    });
    response.end(Buffer.alloc(refusal ? 0 : FRAME_HEAD_BYTES));
    return;
  }
  response.writeHead(refusal?.status ?? 200, {
    'content-type': format === 'protobuf' ? 'application/x-protobuf' : 'application/json',
    ...(refusal?.status === 503 && { 'retry-after': '1' }),
  });
  if (format === 'protobuf') response.end(reason && protobufStatus(reason));
  else response.end(JSON.stringify({ message: reason }));
}
