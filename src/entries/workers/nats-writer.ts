import { workerData } from 'node:worker_threads';
import type { Batch } from '../../traffic/sinks/line-buffer.ts';
import type { WriterData } from '../../traffic/nats/nats-recorder.ts';
import { StreamWriter } from '../../traffic/nats/stream-writer.ts';

const { target, port, answers, givenUp } = workerData as WriterData;
const writer = new StreamWriter(target);
let previous = Promise.resolve();
let batches = 0;

port.on('message', ({ bytes, lines }: Batch) => {
  previous = previous.then(async () => {
    const batch = { bytes: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), lines };
    const isGivenUp = ++batches <= Atomics.load(givenUp, 0);
    port.postMessage(isGivenUp ? [] : await writer.write(batch));
    Atomics.add(answers, 0, 1);
    Atomics.notify(answers, 0);
  });
});
