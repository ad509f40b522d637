import { formatRoute } from '../../model/format.ts';
import { within } from '../../support/input-error.ts';
import { isObject, type Json } from '../../support/json.ts';
import { directionsOf } from '../../contracts/pact/directions.ts';
import { checkedSchemaIn, kindOfDocument, schemaIn } from '../../contracts/pact/document-kind.ts';
import type { Interaction } from '../../contracts/pact/model.ts';
import { parsePact } from '../../contracts/pact/parse-pact.ts';
import type { Party } from '../../schema/prove/types.ts';
import { canonicalJson } from '../../support/canonical.ts';
import { checkerOf } from '../../schema/checker.ts';
import { asObject } from '../../protocols/fields.ts';
import { type McpTool, parseToolList, toolEntriesOf } from '../../protocols/mcp-tools.ts';
import type { OwnerRole, DiffSubject } from './types.ts';
import { resultType } from '../../model/route.ts';

/** Refuses a malformed schema while its file is known, and even if it has not changed. */
function checked(party: Party): Party {
  checkerOf(party);
  return party;
}

function toolSubjects(
  { name, inputSchema, outputSchema }: McpTool,
  tool: DiffSubject['tool'],
): DiffSubject[] {
  // A tool that lists no inputs takes none, so its first optional one breaks nobody.
  const document = isObject(inputSchema) ? { properties: {}, ...inputSchema } : inputSchema;
  const input = within(`the inputSchema of ${name}`, () =>
    checked({ ...schemaIn(document), closesEmpty: true }),
  );
  const subjects: DiffSubject[] = [
    { name, role: 'receiver', party: input, tool, isPromised: true },
  ];
  if (outputSchema === undefined) return subjects;
  const party = within(`the outputSchema of ${name}`, () => checkedSchemaIn(outputSchema));
  return [
    ...subjects,
    { name: resultType(name), role: 'sender', party, isPromised: true, partOf: name },
  ];
}

function interactionSubjects(interaction: Interaction): DiffSubject[] {
  const { consumer, provider, type, description, states, source } = interaction;
  const given = states.map(({ name, params }) =>
    params ? `${name} ${canonicalJson(params)}` : name,
  );
  const http = interaction.kind === 'http' ? interaction.http : undefined;
  const notes = [
    ...(http && description !== type ? [description] : []),
    ...given.map((state) => `given ${state}`),
  ];
  const suffix = notes.length > 0 ? ` (${notes.join(', ')})` : '';
  const directions = directionsOf(interaction);
  if (directions.length === 0) {
    const name = formatRoute({ from: provider, to: consumer, type }) + suffix;
    const { _id, key: _key, ...details } = source;
    return [{ name, role: 'receiver', details, isPromised: false }];
  }
  return directions.flatMap(({ route, role, expected }) => {
    const name = formatRoute(route) + suffix;
    const part =
      interaction.kind === 'message'
        ? interaction.message
        : interaction[role === 'request' ? role : 'response'];
    const [body, metadata] = within(`the schema of ${name}`, () => [
      expected && checked(expected),
      checked({ schema: part.metadataSchema ?? true }),
    ]);
    const common = { role: role === 'request' ? 'sender' : 'receiver', isPromised: false } as const;
    return [
      { ...common, name, party: body, details: http && ({ ...http } as Json) },
      { ...common, name: `${name}, metadata`, party: metadata, partOf: name },
    ];
  });
}

/** What a schema, a pact or a tool list holds. A lone schema takes the `name` and `role` given. */
export function subjectsOf(document: unknown, name: string, role: OwnerRole): DiffSubject[] {
  const kind = kindOfDocument(document);
  if (kind === 'an MCP tool list') {
    const tools = [...parseToolList(document).values()];
    const entries = toolEntriesOf(document);
    return tools.flatMap((tool, index) => toolSubjects(tool, asObject(entries[index])));
  }
  if (kind === 'a pact') return parsePact(document).interactions.flatMap(interactionSubjects);
  return [{ name, role, party: checkedSchemaIn(document), isPromised: true }];
}
