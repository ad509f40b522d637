import { on } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { InputError } from '../../support/input-error.ts';
import { judgingThreadOf } from '../../checks/replay/conversations/judge-stored.ts';
import { createEngine } from '../../checks/replay/engine.ts';
import type { ThreadReply, ThreadRequest } from '../../checks/replay/helper-thread.ts';
import type { ReplayJob } from '../../checks/replay/job.ts';
import { runTask } from '../../checks/replay/task.ts';

const port = parentPort as MessagePort;
const answer = (message: ThreadReply): void => port.postMessage(message);

try {
  const engine = await createEngine(workerData as ReplayJob);
  const thread = judgingThreadOf(engine);
  const serve = (request: ThreadRequest): unknown => {
    if (request === 'tally') return engine.takeTally();
    if (request === 'records') return thread.takeRecords();
    return 'facts' in request ? thread.judge(request) : runTask(engine, request);
  };
  answer({ value: 'ready' });
  for await (const [request] of on(port, 'message') as AsyncIterable<[ThreadRequest]>) {
    answer({ value: await serve(request) });
  }
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  answer({ inputError: error.message });
}
