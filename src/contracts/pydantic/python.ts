import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { InputError } from '../../support/input-error.ts';
import { type ReceiverProgram, startReceiverProgram } from '../receiver-program/program.ts';
import type { CoreSchema } from './core-schema.ts';

const PYTHON_NAME = /^[\p{L}_][\p{L}\d_.]*:[\p{L}_][\p{L}\d_.]*$/u;

/** Whether it has the form MODULE:CLASS. */
const isPythonName = (text: string): boolean => PYTHON_NAME.test(text) && !text.includes('.py:');

export interface ModelName {
  /** MODULE:CLASS. Anything that `TypeAdapter` takes will do. */
  model: string;
  /** MODULE:FUNCTION, which is called with each validated message. */
  handler?: string | undefined;
}

export interface LoadedModels extends Pick<ReceiverProgram, 'close'> {
  models: { core: CoreSchema; judge: (body: unknown) => ReturnType<ReceiverProgram['judge']> }[];
}

/** Has the user's Python, in the current folder, import these models. */
export async function loadModels(
  wanted: readonly ModelName[],
  python = 'python3',
): Promise<LoadedModels> {
  const types = wanted.map(({ model, handler }) => {
    const names = handler === undefined ? [model] : [model, handler];
    const faulty = names.find((name) => !isPythonName(name));
    if (faulty === undefined) return names.join('=');
    throw new InputError(`${faulty}: write it as MODULE:NAME, such as billing.models:Invoice.`);
  });
  const root = dirname(createRequire(import.meta.url).resolve('agent-pact/package.json'));
  const { greeting, judge, close } = await startReceiverProgram({
    name: `${python}, asked for ${wanted.map(({ model }) => model).join(' and ')},`,
    command: python,
    // Cached bytecode can hide an edit that was made within the same second.
    args: ['-B', join(root, 'python/agent_pact.py'), ...types],
  });
  const schemas = greeting.schemas as Record<string, CoreSchema>;
  const models = types.map((type) => ({
    core: schemas[type] as CoreSchema,
    judge: (body: unknown) => judge(type, body),
  }));
  return { models, close };
}

/** The core schema of one model. */
export async function loadCoreSchema(model: string, python?: string): Promise<CoreSchema> {
  const { models, close } = await loadModels([{ model }], python);
  await close();
  return models[0]?.core as CoreSchema;
}
