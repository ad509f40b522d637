import { canonicalJson } from '../../support/canonical.ts';
import { InputError } from '../../support/input-error.ts';
import type { MessageSchema } from '../../schema/types.ts';
import { acceptedBy } from '../pydantic/export-pydantic.ts';
import { loadModels } from '../pydantic/python.ts';
import type { Message } from '../types.ts';
import { programMessage } from './program-message.ts';
import { startReceiverProgram } from './program.ts';

/** Where the code of a receiver is that is not written for Node. */
export interface OwnCodeOptions {
  /** A line for the shell. It starts a program that judges each message which it is given. */
  command?: string;
  /** Pydantic models, as MODULE:CLASS. Each judges the types whose pacts were written from it. */
  pydantic?: readonly string[];
  /** One MODULE:FUNCTION for each model, in the same order. */
  handler?: readonly string[];
  /** The default is `python3`. */
  python?: string;
}

export interface OwnCode {
  /** What each model accepts. */
  schemas: MessageSchema[];
  /** Whether more than a validator may run. */
  hasHandlers: boolean;
  /** The code that takes a type with this schema, if there is any. */
  messageFor: (type: string, expected: MessageSchema) => Message | undefined;
  close: () => Promise<void>;
}

const exportOf = ({ schema, losses = [] }: MessageSchema): string =>
  canonicalJson([schema, losses]);

async function startCommand(command: string): Promise<OwnCode> {
  const { greeting, judge, close } = await startReceiverProgram({ name: `"${command}"`, command });
  const messageFor: OwnCode['messageFor'] = (type, expected) =>
    greeting.types.includes(type)
      ? programMessage(type, expected, (body) => judge(type, body))
      : undefined;
  return { schemas: [], hasHandlers: true, messageFor, close };
}

export async function startModels({
  pydantic = [],
  handler,
  python,
}: OwnCodeOptions): Promise<OwnCode> {
  if (handler && handler.length !== pydantic.length) {
    throw new InputError('Give one --handler for each --pydantic, in the same order.');
  }
  const wanted = pydantic.map((model, index) => ({ model, handler: handler?.[index] }));
  const { models, close } = await loadModels(wanted, python);
  try {
    const schemas = models.map(({ core }) => acceptedBy(core));
    const exports = schemas.map(exportOf);
    function messageFor(type: string, expected: MessageSchema): Message | undefined {
      const own = exportOf(expected);
      const [first, last] = [exports.indexOf(own), exports.lastIndexOf(own)];
      if (first !== last && (handler || expected.losses?.length)) {
        throw new InputError(
          `${pydantic[first]} and ${pydantic[last]} have one schema, so either may be the model of ${type}. Give them to separate runs.`,
        );
      }
      const model = models[first];
      return model && programMessage(type, expected, model.judge);
    }
    return { schemas, hasHandlers: !!handler, messageFor, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Starts the code that the options name, if they name any. The caller closes it. */
export async function startOwnCode(options: OwnCodeOptions): Promise<OwnCode | undefined> {
  const { command, pydantic, handler } = options;
  if (command !== undefined && pydantic)
    throw new InputError('Give --command or --pydantic, not both.');
  if (handler && !pydantic) throw new InputError('--handler needs --pydantic.');
  if (command !== undefined) return startCommand(command);
  return pydantic && startModels(options);
}
