import type { AgentExecutor, ExecutionEventBus, RequestContext } from '@a2a-js/sdk/server';
import { andThen, isThenable, type Eventually } from '../../support/eventually.ts';
import type { ContractViolation } from '../../checks/guard/violation.ts';
import { NO_FINAL_STATE } from '../../protocols/a2a.ts';
import type { Stop } from '../adapter.ts';
import { type A2aGuardOptions, A2aParts } from './parts.ts';
import { isLegacyObject, type StoppedState, stoppedTask } from './stopped-task.ts';
import { requirePeer } from '../../support/peers.ts';
import { overriding } from '../overriding.ts';

/** At a server, `client` may tell callers apart, such as by who is signed in. */
export type ExecutorGuardOptions = A2aGuardOptions<
  string | ((context: RequestContext) => string | undefined)
>;

type AgentEvent = Parameters<ExecutionEventBus['publish']>[0];

/** Ends a request with the fixes. The first event must be a task, and a task comes only once. */
function publishStop(
  context: RequestContext,
  bus: ExecutionEventBus,
  state: StoppedState,
  stop: ContractViolation,
  hasTask: boolean,
): void {
  const { taskId, contextId, userMessage, task: earlier } = context;
  const isLegacy = isLegacyObject(userMessage);
  const stopped = stoppedTask({ taskId, contextId, isLegacy }, state, stop);
  const { status } = stopped;
  const task = { ...stopped, history: [userMessage], ...earlier, status };
  const update = { taskId, contextId, status };
  const events = isLegacy
    ? [task, { kind: 'status-update', ...update, final: true }]
    : [
        { kind: 'task', data: task },
        { kind: 'statusUpdate', data: update },
      ];
  for (const event of events.slice(hasTask ? 1 : 0)) bus.publish(event as AgentEvent);
  bus.finished();
}

/** A bus that checks each event. `drained` settles when all so far have been dealt with. */
function guardBus(
  context: RequestContext,
  bus: ExecutionEventBus,
  check: (event: AgentEvent) => Eventually<Stop>,
): { bus: ExecutionEventBus; drained: () => unknown } {
  let hasTask = false;
  let isStopped = false;
  // Publishing does not wait, so events queue behind a contract that is asynchronous.
  let queue: Eventually<void>;
  function inTurn(step: () => Eventually<void>): void {
    queue = andThen(queue, () => (isStopped ? undefined : step()));
    // `drained` reports the failure. Until then it must not count as unhandled.
    if (isThenable(queue)) queue.then(undefined, () => {});
  }

  const publish = (event: AgentEvent): void =>
    inTurn(() =>
      andThen(check(event), (stop) => {
        isStopped = stop !== undefined;
        if (stop) return publishStop(context, bus, 'failed', stop, hasTask);
        hasTask ||= event.kind === 'task';
        bus.publish(event);
      }),
    );
  const finished = (): void => inTurn(() => bus.finished());
  return { bus: overriding(bus, { publish, finished }), drained: () => queue };
}

/** Checks and records the data parts that an executor gets and publishes. */
export function guardExecutor(
  executor: AgentExecutor,
  options: ExecutorGuardOptions = {},
): AgentExecutor {
  const parts = new A2aParts('server', options);
  const { client, server = 'a2a-server' } = options;
  return {
    async execute(context, bus) {
      requirePeer(context.userMessage, 'guardExecutor', 'a request of @a2a-js/sdk 0.3 or 1');
      const caller = (typeof client === 'function' ? client(context) : client) ?? 'a2a-client';
      const parties = { caller, callee: server };
      const call = parts.call({
        message: { ...context.userMessage, contextId: context.contextId },
      });
      const stop = await parts.checkRequest(call, parties);
      if (stop) parts.recordFailure(call, stop, parties);
      // A task that was under way stays open for the corrected message.
      if (stop)
        return publishStop(context, bus, context.task ? 'input-required' : 'rejected', stop, false);
      let hasFailed = false;
      function fail(why: unknown): void {
        hasFailed = true;
        parts.recordFailure(call, why, parties);
      }
      const guarded = guardBus(context, bus, (event) => {
        parts.refuseUnsendable(event);
        return andThen(parts.checkAnswer(call, event, parties), (broken) => {
          if (broken) fail(broken);
          return broken;
        });
      });
      try {
        await executor.execute(context, guarded.bus);
      } catch (error) {
        fail(error);
        throw error;
      } finally {
        await guarded.drained();
      }
      // The SDK ends the stream when the executor returns.
      if (call.isOpen() && !hasFailed) fail(NO_FINAL_STATE);
    },
    cancelTask: (taskId, bus) => executor.cancelTask(taskId, bus),
  };
}
