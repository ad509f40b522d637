import { resultType } from '../finding/finding.ts';
import { formatRoute } from '../finding/format.ts';
import { within } from '../finding/input-error.ts';
import { isObject, type Json } from '../finding/json.ts';
import { directionsOf } from '../pact/directions.ts';
import { checkedSchemaIn, kindOfDocument } from '../pact/document-kind.ts';
import type { Interaction } from '../pact/model.ts';
import { parsePact } from '../pact/parse-pact.ts';
import { canonicalJson } from '../schema/canonical.ts';
import { type McpTool, parseToolList } from '../wire/mcp-tools.ts';
import type { Role, Subject } from './types.ts';

function toolSubjects({ name, inputSchema, outputSchema }: McpTool): Subject[] {
  // A tool that lists no inputs takes none, so its first optional one breaks nobody.
  const input = within(`the inputSchema of ${name}`, () =>
    checkedSchemaIn(isObject(inputSchema) ? { properties: {}, ...inputSchema } : inputSchema),
  );
  const subjects: Subject[] = [
    { name, role: 'receiver', party: { ...input, closesEmpty: true }, isPromised: true },
  ];
  if (outputSchema === undefined) return subjects;
  const party = within(`the outputSchema of ${name}`, () => checkedSchemaIn(outputSchema));
  return [
    ...subjects,
    { name: resultType(name), role: 'sender', party, isPromised: true, partOf: name },
  ];
}

function interactionSubjects(interaction: Interaction): Subject[] {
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
    const subject: Subject = {
      name: formatRoute(route) + suffix,
      role: role === 'request' ? 'sender' : 'receiver',
      party: expected,
      details: http && ({ ...http } as Json),
      isPromised: false,
    };
    const part =
      interaction.kind === 'message'
        ? interaction.message
        : interaction[role === 'request' ? role : 'response'];
    const schema = part.metadataSchema ?? true;
    return [
      subject,
      {
        ...subject,
        name: `${subject.name}, metadata`,
        party: { schema },
        details: undefined,
        partOf: subject.name,
      },
    ];
  });
}

/** What a schema, a pact or a tool list holds. A lone schema takes the `name` and `role` given. */
export function subjectsOf(document: unknown, name: string, role: Role): Subject[] {
  const kind = kindOfDocument(document);
  if (kind === 'an MCP tool list')
    return [...parseToolList(document).values()].flatMap(toolSubjects);
  if (kind === 'a pact') return parsePact(document).interactions.flatMap(interactionSubjects);
  return [{ name, role, party: checkedSchemaIn(document), isPromised: true }];
}
