// The work whose time grows with the size of a pact. What goes in and out can pass between threads.

import { InputError } from '../../../support/input-error.ts';
import { outlineOf } from '../decisions/outline.ts';
import { Refusal } from '../refusal.ts';
import { readInteractions } from './interactions.ts';
import { describeChanges, mergeContents, readPactContent } from './pact-content.ts';

const TASKS = {
  content: readPactContent,
  merge: mergeContents,
  changes: describeChanges,
  outlines: (document: string) => readInteractions(document).map(outlineOf),
  states: (document: string) => readInteractions(document).flatMap(({ states }) => states),
};

export type Tasks = typeof TASKS;

export interface TaskCall {
  name: keyof Tasks;
  inputs: unknown[];
}

export type TaskOutcome = { value: unknown } | { refusal: string; status?: Refusal['status'] };

export function runTask({ name, inputs }: TaskCall): TaskOutcome {
  try {
    return { value: (TASKS[name] as (...given: unknown[]) => unknown)(...inputs) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { refusal: error.message, status: error instanceof Refusal ? error.status : undefined };
  }
}
