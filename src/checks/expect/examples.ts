import type { Message } from '../../contracts/types.ts';
import { refuseDeepNesting } from '../../support/files/read-document.ts';
import { InputError, messageOf } from '../../support/input-error.ts';
import { isObject, type Json, type JsonObject } from '../../support/json.ts';
import { nameAt } from '../../support/shape.ts';
import type { ProviderState } from '../../contracts/pact/model.ts';
import { madeUpExample } from './made-up.ts';
import { parseNoting, stringifyAsRead } from '../../support/numerals.ts';

/** A provider state: its name, or its name and parameters. */
export type State = string | { name: string; params?: Record<string, unknown> };

/** A value as it would arrive: a date as text, and without what is undefined. */
export function overTheWire(value: unknown, what: string): Json {
  try {
    const text: string | undefined = stringifyAsRead(value);
    if (text === undefined) throw new Error(`it is ${typeof value}`);
    return refuseDeepNesting(parseNoting(text) as Json);
  } catch (error) {
    throw new InputError(`${what} cannot be sent as JSON: ${messageOf(error)}`, { cause: error });
  }
}

export function statesOf(given: State | readonly State[] = []): ProviderState[] {
  return [given].flat().map((state) => {
    const { name, params = {} } = isObject(state) ? state : { name: state };
    const sent = overTheWire(params, `The parameters of the state ${name}`) as JsonObject;
    return {
      name: nameAt(name, 'A state'),
      ...(Object.keys(sent).length > 0 && { params: sent }),
    };
  });
}

/** The given examples as they would arrive, or else one that is made from the schema. */
export function examplesFor(message: Message, given: readonly unknown[] | undefined): Json[] {
  if (given === undefined) return [madeUpExample(message.accepted(message.current))];
  if (!Array.isArray(given) || given.length === 0) {
    throw new InputError(`The examples of ${message.type} must be a list that is not empty.`);
  }
  return given.map((example, index) =>
    overTheWire(example, `Example ${index + 1} of ${message.type}`),
  );
}
