import { canonicalHash, canonicalJson } from '../../../support/canonical.ts';
import type { CallInteraction, HttpInteraction, MessageInteraction, Part } from '../model.ts';
import { schemaNotes } from '../../../schema/extension.ts';

type DerivedKey = 'consumer' | 'description' | 'pending' | 'origin' | 'stockReason' | 'source';

/** An expectation that is to be written to a pact. */
export type NewInteraction = (
  | Omit<MessageInteraction, DerivedKey>
  | Omit<CallInteraction, DerivedKey>
  | Omit<HttpInteraction, DerivedKey>
) & {
  /** Given where the type and the status do not tell it from another. */
  description?: string;
};

export function descriptionOf(interaction: NewInteraction): string {
  if (interaction.description !== undefined) return interaction.description;
  const status = interaction.kind === 'http' ? interaction.http.status : 200;
  return status === 200 ? interaction.type : `${interaction.type} (${status})`;
}

/** What tells the interactions of a pact apart, for us as for stock tools. It reads as a title. */
export function interactionKey(description: string, states: NewInteraction['states']): string {
  const given = states.map(({ name, params }) => canonicalJson(params ? [name, params] : name));
  return [description.replaceAll('"', '\\"'), ...given].join(' given ');
}

export const keyOf = (interaction: NewInteraction): string =>
  interactionKey(descriptionOf(interaction), interaction.states);

export const partsOf = (interaction: NewInteraction): Part[] =>
  interaction.kind === 'message'
    ? [interaction.message]
    : [interaction.request, interaction.response];

/** The same expectation with other examples. `index` is a part's place in `partsOf`. */
export function withExamples(
  interaction: NewInteraction,
  examplesOf: (part: Part, index: number) => Part['examples'],
): NewInteraction {
  const changed = (part: Part, index: number): Part => {
    const examples = examplesOf(part, index);
    if (examples.length < 2) return { ...part, examples };
    const distinct = new Map(examples.map((each) => [canonicalJson(each), each]));
    return { ...part, examples: [...distinct.values()] };
  };
  if (interaction.kind === 'message') {
    return { ...interaction, message: changed(interaction.message, 0) };
  }
  const { request, response } = interaction;
  return { ...interaction, request: changed(request, 0), response: changed(response, 1) };
}

/** Equal for two interactions that ask the same of the provider, whatever their examples. */
export function demandOf(interaction: NewInteraction): string {
  const parts = partsOf(interaction).map(({ expected, metadata }) => [
    expected && { schema: expected.schema, ...schemaNotes(expected) },
    metadata,
  ]);
  const http = interaction.kind === 'http' ? interaction.http : undefined;
  const transport = interaction.kind === 'call' ? interaction.transport : undefined;
  return canonicalHash([interaction.kind, parts, http, transport]);
}
