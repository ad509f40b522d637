import { hash, timingSafeEqual } from 'node:crypto';
import { isLoopback } from '../../../support/http/addresses.ts';
import { messageOf } from '../../../support/input-error.ts';
import type { TraceSpan } from '../../../traffic/traces/span.ts';
import {
  answer,
  bringsTraces,
  type ExportRequest,
  type ExportResponse,
  MAX_EXPORT_BYTES,
  RefusedExport,
  spansIn,
  tooLarge,
  unpacked,
} from './export-request.ts';

/** For all the exports that are arriving, or are waiting for the disk. */
const MAX_HELD_BYTES = 2 * MAX_EXPORT_BYTES;
const MAX_ARRIVAL_MS = 60_000;

export interface ReceiverOptions {
  /** What exporters must send as `Authorization: Bearer`. */
  token?: string | undefined;
  /** The exporter is answered when this resolves, so a slow disk slows it down. */
  onSpans(spans: TraceSpan[]): Promise<void>;
  /** Told of each export that was refused for good. */
  onRefused(reason: string): void;
  /** Told of each export of logs or metrics. */
  onOtherSignal(): void;
}

const digest = (text: string): Buffer => hash('sha256', text, 'buffer');

function authorize({ headers }: ExportRequest, token: string | undefined): void {
  if (token) {
    const given = /^bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
    if (timingSafeEqual(digest(given), digest(token))) return;
    throw new RefusedExport(401, 'lacks the right token in "Authorization: Bearer"');
  }
  // Any page can post to loopback, and its site can point its own name here.
  const host = String(headers[':authority'] ?? headers.host).replace(/:\d+$/, '');
  if (headers.origin !== undefined || !isLoopback(host.toLowerCase())) {
    throw new RefusedExport(403, 'comes from a web page or names another host, so needs a token');
  }
}

/** Gathers a body. What comes after `hold` has refused a part is thrown away. */
function bodyOf(request: ExportRequest, hold: (bytes: number) => void): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let timer: NodeJS.Timeout;
  function onData(chunk: Buffer): void {
    chunks.push(chunk);
    hold(chunk.length);
  }
  return new Promise<Buffer>((resolve, reject) => {
    const giveUp = (): void => reject(new RefusedExport(503, 'did not arrive whole'));
    timer = setTimeout(giveUp, MAX_ARRIVAL_MS);
    request.on('error', giveUp).on('aborted', giveUp);
    request.on('end', () => resolve(Buffer.concat(chunks.splice(0))));
    request.on('data', (chunk: Buffer) => {
      try {
        onData(chunk);
      } catch (error) {
        reject(error);
      }
    });
  }).finally(() => {
    clearTimeout(timer);
    chunks.length = 0;
    request.removeAllListeners('data');
  });
}

/** Takes OTLP exports. It says yes only to what it has handed on, and "later" when it holds too much. */
export function otlpReceiver(
  options: ReceiverOptions,
): (request: ExportRequest, response: ExportResponse) => Promise<void> {
  let heldBytes = 0;

  async function receive(request: ExportRequest): Promise<void> {
    authorize(request, options.token);
    if (!bringsTraces(request)) return options.onOtherSignal();
    let ownBytes = 0;
    function hold(bytes: number): void {
      ownBytes += bytes;
      heldBytes += bytes;
      if (ownBytes > MAX_EXPORT_BYTES) throw tooLarge();
      if (heldBytes > MAX_HELD_BYTES) throw new RefusedExport(503, 'must wait: too many are open');
    }
    try {
      const message = unpacked(request, await bodyOf(request, hold));
      hold(message.length - ownBytes);
      await options.onSpans(spansIn(request, message));
    } finally {
      heldBytes -= ownBytes;
    }
  }

  return async (request, response) => {
    let refusal: RefusedExport | undefined;
    try {
      await receive(request);
    } catch (error) {
      refusal = error instanceof RefusedExport ? error : new RefusedExport(400, messageOf(error));
      if (refusal.status !== 503) options.onRefused(`an export ${refusal.message}`);
    }
    request.resume();
    answer(request, response, refusal);
  };
}
