import { textOf } from '../../protocol/pact-document.ts';
import { InputError } from '../../../support/input-error.ts';
import type { Part, Interaction, Pact } from '../../../contracts/pact/model.ts';
import { type FieldRow, fieldTable } from '../../../schema/field-table.ts';
import { resolveSchema } from '../../../schema/resolve.ts';

const MAX_FIELDS = 6000;

export interface ContractChange {
  kind: 'added' | 'removed' | 'changed';
  /** The interaction, and for a call which of its messages. */
  message: string;
  /** Absent when the change is to the whole message. */
  path?: string;
  before?: string;
  after?: string;
}

/** The messages of an interaction, each with its role in a call. */
export function partsOf(interaction: Interaction): [role: string, part: Part][] {
  return interaction.kind === 'message'
    ? [['', interaction.message]]
    : [
        ['Request', interaction.request],
        ['Reply', interaction.response],
      ];
}

/** Reading fields takes the server's time, which other requests need, so a page reads only so many. */
export interface FieldAllowance {
  fields: number;
}

export const newAllowance = (): FieldAllowance => ({ fields: MAX_FIELDS });

/** None where only a stock verifier understands the message, or its schema is malformed. */
export function fieldsOf({ expected }: Part, allowance: FieldAllowance): FieldRow[] {
  try {
    const rows = expected ? fieldTable(resolveSchema(expected.schema)) : [];
    allowance.fields -= rows.length + 1;
    return rows;
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

export const givenOf = ({ states }: Interaction): string =>
  states.length > 0 ? `given ${states.map(({ name }) => name).join(' and ')}` : '';

/** Calls `compare` for each key of either map, with what each map has there. */
function compareByKey<Value>(
  [before, after]: Map<string, Value>[],
  compare: (key: string, before?: Value, after?: Value) => ContractChange[],
): ContractChange[] {
  const keys = new Set([...(after?.keys() ?? []), ...(before?.keys() ?? [])]);
  return [...keys].flatMap((key) => compare(key, before?.get(key), after?.get(key)));
}

function fieldChanges(message: string, parts: Part[], allowance: FieldAllowance): ContractChange[] {
  const described = parts.map(
    (part) =>
      new Map(
        fieldsOf(part, allowance).map(({ path, when, type, isRequired, rules }) => [
          when ? `${path} when ${when}` : path,
          [type, isRequired ? 'required' : 'optional', ...rules].join(', '),
        ]),
      ),
  );
  const rules = parts.map(
    ({ expected }) => new Map(expected?.rules?.map(({ rule }) => [rule, `the rule ${rule}`])),
  );
  const change = (path?: string, before?: string, after?: string): ContractChange[] =>
    before === after
      ? []
      : [{ kind: !before ? 'added' : after ? 'changed' : 'removed', message, path, before, after }];
  return [
    ...compareByKey(described, change),
    ...compareByKey(rules, (_, before, after) => change(undefined, before, after)),
  ];
}

/** What differs between two pacts, field by field. */
export function changesBetween(older: Pact, newer: Pact): ContractChange[] {
  const interactions = [older, newer].map(
    (pact) =>
      new Map(pact.interactions.map((each) => [`${each.type} ${givenOf(each)}`.trim(), each])),
  );
  const allowance = newAllowance();
  return compareByKey(interactions, (message, before, after) => {
    if (!before || !after) return [{ kind: before ? 'removed' : 'added', message }];
    if (textOf(before.source) === textOf(after.source)) return [];
    if (allowance.fields <= 0) return [{ kind: 'changed', message }];
    const ofFields = compareByKey(
      [before, after].map((each) => new Map(partsOf(each))),
      (role, ...parts) =>
        fieldChanges(
          `${message} ${role.toLowerCase()}`.trim(),
          parts.map((part) => part ?? { examples: [], metadata: {} }),
          allowance,
        ),
    );
    return ofFields.length > 0
      ? ofFields
      : [{ kind: 'changed', message, after: 'examples or other details' }];
  });
}
