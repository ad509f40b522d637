import type { Command, Send } from '@langchain/langgraph';
import { isObject } from '../../support/json.ts';
import type { Eventually } from '../../support/eventually.ts';

/** Where a plain update goes, and that of a Command without a `goto`. */
export const STATE = 'state';
const OVERWRITE = '__overwrite__';
const PARENT = '__parent__';

/** Whether a message may go on to a node. */
export type Admits = (to: string, kind: 'Command' | 'Send', body: unknown) => Eventually<boolean>;

// LangGraph knows its own classes by this field, whichever copy of it made them.
const isCommand = (value: unknown): value is Command =>
  isObject(value) && value.lg_name === 'Command';
const isSend = (value: unknown): value is Send => isObject(value) && value.lg_name === 'Send';

function updateOf({ update = {} }: { update?: unknown }): unknown {
  const isPairs = Array.isArray(update) && update.every((pair) => Array.isArray(pair));
  if (!isPairs && !isObject(update)) return update;
  const fields = isPairs ? (update as [string, unknown][]) : Object.entries(update);
  return Object.fromEntries(
    fields.map(([key, value]) => [
      key,
      isObject(value) && OVERWRITE in value ? value[OVERWRITE] : value,
    ]),
  );
}

const copyOf = (command: Command, changes: Partial<Command>): Command =>
  Object.assign(
    Object.create(Object.getPrototypeOf(command) as object) as Command,
    command,
    changes,
  );

/** The command without what was refused. A refused update takes the whole command with it. */
export async function screenCommand(command: Command, admits: Admits): Promise<Command> {
  const goto = [command.goto ?? []].flat();
  const nodes = goto.filter((target) => typeof target === 'string');
  const update = updateOf(command);
  for (const to of nodes.length === 0 && command.update ? [STATE] : nodes) {
    if (!(await admits(to, 'Command', update))) return copyOf(command, { update: {}, goto: [] });
  }
  const kept = await screenAll(goto, admits);
  return kept.length === goto.length ? command : copyOf(command, { goto: kept as Send[] });
}

/** What a node or an edge returned, without what was refused. */
export async function screen(output: unknown, admits: Admits): Promise<unknown> {
  if (Array.isArray(output)) return screenAll(output, admits);
  if (isSend(output)) return (await admits(output.node, 'Send', output.args)) ? output : undefined;
  // A command for the parent graph is that graph's to judge.
  if (isCommand(output)) return output.graph === PARENT ? output : screenCommand(output, admits);
  if (!isObject(output) || Object.keys(output).length === 0) return output;
  return (await admits(STATE, 'Command', updateOf({ update: output }))) ? output : undefined;
}

export async function screenAll(outputs: readonly unknown[], admits: Admits): Promise<unknown[]> {
  const kept: unknown[] = [];
  for (const output of outputs) {
    const screened = Array.isArray(output) ? output : await screen(output, admits);
    if (screened !== undefined || output === undefined) kept.push(screened);
  }
  return kept;
}
