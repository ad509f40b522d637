import { once } from 'node:events';
import { otlpReceiver } from '../../../checks/record/otlp/receiver.ts';
import { OtlpServer } from '../../../checks/record/otlp/server.ts';
import { loadConfig } from '../../../config/load-config.ts';
import { isLoopback } from '../../../support/http/addresses.ts';
import { InputError } from '../../../support/input-error.ts';
import { recordTraced } from '../../../traffic/traces/import.ts';
import { notesOn } from '../../../traffic/traces/trace-files.ts';
import { TraceReader } from '../../../traffic/traces/trace-reader.ts';
import { note } from '../../output.ts';
import { stopSignal } from '../../serving.ts';
import { beginSession, type RecordFlags } from './session.ts';

/** Where exporters send by default: HTTP to the first, and gRPC to the second. */
const OTLP_PORTS = [4318, 4317];
const SETTLE_EVERY_MS = 1000;

interface ListenFlags extends RecordFlags {
  host?: string;
  port?: number;
  otlpToken?: string;
}

export async function run(_paths: string[], flags: ListenFlags): Promise<void> {
  const { host = '127.0.0.1', port, otlpToken: token } = flags;
  if (!token && !isLoopback(host)) {
    throw new InputError(`Listening on ${host} needs a token. Set AGENT_PACT_OTLP_TOKEN.`);
  }
  // No export is answered before its messages are written, and that is what bounds the buffer.
  const session = await beginSession(
    { ...flags, maxBufferBytes: Infinity },
    await loadConfig(flags),
  );
  const { tap } = session;
  const reader = new TraceReader((message) => recordTraced(tap, message));
  const server = new OtlpServer(
    otlpReceiver({
      token,
      onSpans(spans) {
        for (const span of spans) reader.addSpan(span);
        return tap.recorder.flush();
      },
      onRefused: (reason) => tap.onMissed(reason),
      onOtherSignal: () => session.mention('logs and metrics, which are accepted all the same'),
    }),
  );
  const stopped = once(stopSignal(), 'abort');
  const settling = setInterval(() => reader.settle(), SETTLE_EVERY_MS);
  try {
    const urls = [];
    for (const each of port === undefined ? OTLP_PORTS : [port]) {
      urls.push(await server.listen(host, each));
    }
    process.stdout.write(`listening on ${urls.join(' and ')}\n`);
    await stopped;
  } finally {
    await server.stop();
    clearInterval(settling);
  }
  const contents = reader.end();
  note((await session.end()).summary);
  if (contents.spans > 0) for (const line of notesOn(contents, 0)) note(line);
}
