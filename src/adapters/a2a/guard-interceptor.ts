import type { AfterArgs, BeforeArgs, CallInterceptor } from '@a2a-js/sdk/client';
import type { ContractViolation } from '../../checks/guard/violation.ts';
import { unwrapEvent } from '../../protocols/a2a-shapes.ts';
import type { A2aCall } from '../../protocols/a2a.ts';
import { asName, asObject } from '../../protocols/fields.ts';
import type { Parties } from '../../protocols/message.ts';
import { type A2aGuardOptions, A2aParts } from './parts.ts';
import { isLegacyObject, type StoppedState, stoppedTask } from './stopped-task.ts';
import { Cache } from '../../support/cache.ts';

const STREAMS = new Set<unknown>(['sendMessageStream', 'resubscribeTask']);
const METHODS = new Set([...STREAMS, 'sendMessage', 'getTask', 'cancelTask']);

/** What the caller gets in place of the answer to `subject`, or of `subject` itself. */
function answerInstead(
  method: unknown,
  subject: Record<string, unknown>,
  state: StoppedState,
  stop: ContractViolation,
): unknown {
  const isLegacy = isLegacyObject(subject);
  const taskId = asName(subject.taskId) ?? asName(subject.id) ?? '';
  const task = stoppedTask(
    { taskId, contextId: asName(subject.contextId) ?? '', isLegacy },
    state,
    stop,
  );
  return STREAMS.has(method) && !isLegacy ? { payload: { $case: 'task', value: task } } : task;
}

/** Checks and records the data parts that a client sends and gets. */
export function guardInterceptor(options: A2aGuardOptions = {}): CallInterceptor {
  const parts = new A2aParts('client', options);
  // Only the request's options pass from `before` to `after`. A key survives their being copied.
  const callKey = Symbol('agent-pact call');
  const refusedTasks = new Cache<string, true>();
  const partiesOf = ({ agentCard }: BeforeArgs | AfterArgs): Parties => ({
    caller: options.client ?? 'a2a-client',
    callee: options.server ?? asName(agentCard.name) ?? 'a2a-server',
  });

  return {
    async before(args) {
      const { method, value } = asObject(args.input);
      if (!METHODS.has(method)) return;
      parts.refuseUnsendable(value);
      const call = parts.call(value);
      args.options = Object.assign({}, args.options, { [callKey]: call });
      const stop = await parts.checkRequest(call, partiesOf(args));
      if (!stop) return;
      if (options.mode !== 'drop') throw stop;
      const refusal = answerInstead(method, asObject(asObject(value).message), 'rejected', stop);
      args.earlyReturn = { method, value: refusal } as BeforeArgs['earlyReturn'];
    },

    async after(args) {
      const result = asObject(args.result);
      if (!METHODS.has(result.method)) return;
      const event = unwrapEvent(result.value);
      const taskId = asName(event.taskId) ?? asName(event.id) ?? '';
      const call =
        (Reflect.get(args.options ?? {}, callKey) as A2aCall | undefined) ??
        parts.call({ id: taskId });
      const parties = partiesOf(args);
      let stop = await parts.checkAnswer(call, result.value, parties);
      // A part is new only once, but asking for its task again must not let it in.
      if (!stop && refusedTasks.get(taskId))
        stop = await parts.recheck(call, result.value, parties);
      if (!stop) return;
      if (taskId) refusedTasks.set(taskId, true);
      if (options.mode !== 'drop') throw stop;
      result.value = answerInstead(result.method, event, 'failed', stop);
      // This ends a stream.
      args.earlyReturn ||= STREAMS.has(result.method);
    },
  };
}
