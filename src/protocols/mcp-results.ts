// What the result of an MCP tool says, in its structured content, its blocks or its task.

import { isComposite } from '../support/json.ts';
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

/** The task that a call has become, if its result is one. */
export function taskIn(result: unknown): Record<string, unknown> | undefined {
  const { resultType: kind, task } = asObject(result);
  const found = asObject(kind === 'task' ? result : task);
  return found.taskId === undefined ? undefined : found;
}

/** Why a task will have no result, if it has failed or was cancelled. */
export function taskFailure({
  status,
  statusMessage,
}: Record<string, unknown>): string | undefined {
  if (status !== 'failed' && status !== 'cancelled') return undefined;
  return asName(statusMessage) ?? `The task ${status === 'failed' ? 'failed' : 'was cancelled'}.`;
}
