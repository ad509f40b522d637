import { parentPort } from 'node:worker_threads';
import { type ProofJob, provePact } from '../broker/proofs/prove-pact.ts';

parentPort?.on('message', (job: ProofJob) => {
  for (const outcome of provePact(job)) parentPort?.postMessage(outcome);
});
parentPort?.postMessage('ready');
