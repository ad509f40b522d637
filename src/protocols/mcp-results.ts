// What the result of an MCP tool says, in its structured content, its blocks or its task.

import { isComposite, isObject } from '../support/json.ts';
import { asList, asName, asObject, dataOrText } from './fields.ts';

/** The body of a result that has only blocks of content. Python's SDK gives each item of a list one. */
export function contentBody(content: unknown): unknown {
  const texts = asList(content).map((block) => {
    const { type, text } = asObject(block);
    return typeof text === 'string' ? text : `[${asName(type) ?? 'content'}]`;
  });
  const items = texts.map(dataOrText);
  if (items.length === 1) return items[0];
  return items.length > 1 && items.every(isComposite) ? items : texts.join('\n');
}

const CONTENT_TYPES: unknown[] = ['text', 'image', 'audio', 'resource', 'resource_link'];

export const isContent = (blocks: unknown): boolean =>
  Array.isArray(blocks) && blocks.every((block) => CONTENT_TYPES.includes(asObject(block).type));

/** What a tool's result says, without its envelope. `text` is a success without structured content. */
export interface ToolOutcome {
  kind: 'result' | 'text' | 'error';
  body: unknown;
}

export function toolOutcome(result: unknown): ToolOutcome {
  const { isError, structuredContent, content } = asObject(result);
  if (isError === true) return { kind: 'error', body: structuredContent ?? contentBody(content) };
  return structuredContent === undefined
    ? { kind: 'text', body: contentBody(content) }
    : { kind: 'result', body: structuredContent };
}

/** The task that a call has become, if its result is one. Before 2026-07-28 a result has no type. */
export function taskIn(result: unknown): Record<string, unknown> | undefined {
  const { resultType: kind, task } = asObject(result);
  const found = asObject(kind === 'task' ? result : kind === undefined && task);
  return found.taskId === undefined ? undefined : found;
}

/**
 * The response that a task's status stands for, once it has ended. Only since 2026-07-28 does a task
 * hold its result or its error.
 */
export function taskResponse({
  status,
  statusMessage,
  result,
  error,
}: Record<string, unknown>): Record<string, unknown> | undefined {
  if (status === 'completed') return isObject(result) ? { result } : undefined;
  if (status !== 'failed' && status !== 'cancelled') return undefined;
  const usual = status === 'failed' ? 'The task failed.' : 'The task was cancelled.';
  return { error: error ?? { message: asName(statusMessage) ?? usual } };
}
