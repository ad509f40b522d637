import { randomUUID } from 'node:crypto';
import type { ContractViolation } from '../../checks/guard/violation.ts';
import { TASK_STATES } from '../../protocols/a2a-shapes.ts';
import { asObject } from '../../protocols/fields.ts';

const AGENT_ROLE = 2;

export type StoppedState = 'failed' | 'input-required' | 'rejected';

interface TaskPlace {
  taskId: string;
  contextId: string;
  /** Whether the SDK is 0.3, whose objects are those of the wire. */
  isLegacy: boolean;
}

/** Only SDK 0.3 tags its messages, tasks and updates. */
export const isLegacyObject = (value: unknown): boolean => 'kind' in asObject(value);

/** A task whose status gives the fixes as text, for a model to correct itself from. */
export function stoppedTask(
  { taskId, contextId, isLegacy }: TaskPlace,
  state: StoppedState,
  { message: text, findings }: ContractViolation,
): Record<string, unknown> {
  const common = { messageId: randomUUID(), taskId, contextId, metadata: { findings } };
  const part = { content: { $case: 'text', value: text }, mediaType: 'text/plain', filename: '' };
  const message = isLegacy
    ? { ...common, kind: 'message', role: 'agent', parts: [{ kind: 'text', text }] }
    : { ...common, role: AGENT_ROLE, parts: [part], extensions: [], referenceTaskIds: [] };
  const status = {
    state: isLegacy ? state : TASK_STATES.indexOf(state),
    message,
    timestamp: new Date().toISOString(),
  };
  return {
    ...(isLegacy && { kind: 'task' }),
    id: taskId,
    contextId,
    status,
    artifacts: [],
    history: [],
  };
}
