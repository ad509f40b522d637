import { overTheWire, type State, statesOf } from '../../checks/expect/examples.ts';
import { madeUpExample } from '../../checks/expect/made-up.ts';
import { ExpectationError } from '../../checks/expect/expectation-error.ts';
import { withPlaceholders } from '../../checks/expect/placeholders.ts';
import { readDocument } from '../../support/files/read-document.ts';
import { InputError, within } from '../../support/input-error.ts';
import type { Json } from '../../support/json.ts';
import { pointerKeys } from '../../support/pointer.ts';
import { didYouMean } from '../../support/resemblance.ts';
import { listAt, nameAt } from '../../support/shape.ts';
import { refuseUnknownOptions } from '../../support/options.ts';
import type { Part } from '../../contracts/pact/model.ts';
import type { NewInteraction } from '../../contracts/pact/write/new-interaction.ts';
import { createChecker } from '../../schema/checker.ts';
import type { JsonSchema } from '../../schema/types.ts';
import { type McpTool, parseToolList } from '../../protocols/mcp-tools.ts';
import { neededResult, sentArguments } from './narrow-schema.ts';
import type { Route } from '../../model/route.ts';

/** How a client uses one tool. A field is a name, or a JSON Pointer with `*` for a list's items. */
export interface ToolUse {
  /** The arguments that it may send, beside the required ones. The default is all. */
  sends?: readonly string[];
  /** The fields of `structuredContent` that it reads. The default is all. */
  reads?: readonly string[];
  /** Arguments for `verify` to call the tool with, where it may. By default some are made up. */
  examples?: readonly unknown[];
  /** Arguments that only look like credentials, by name or JSON Pointer. They are written as they are. */
  keep?: readonly string[];
  state?: State | readonly State[];
}

export interface Reliance {
  server: string;
  /** A `tools/list` result, or the JSON or YAML file that holds one. */
  toolList: object | string;
  /** The default is every listed tool. */
  tools?: readonly string[] | Record<string, ToolUse>;
}

const part = (schema: JsonSchema, examples: Json[]): Part => ({
  expected: { schema },
  examples,
  metadata: {},
});

function requestPart(route: Route, tool: McpTool, { sends, examples, keep }: ToolUse): Part {
  const schema = sentArguments(tool.inputSchema, sends);
  if (!examples?.length) return part(schema, [madeUpExample({ schema })]);
  const checker = createChecker({ schema });
  const bodies = examples.map((example, index) => {
    const body = overTheWire(example, `Example ${index + 1}`);
    const findings = checker.check(body, { reader: route.to, values: true });
    if (findings.length === 0) return withPlaceholders(route.type, { schema }, body, keep);
    throw new ExpectationError(route, `Example ${index + 1} is not what the tool takes.`, findings);
  });
  return part(schema, bodies);
}

function responsePart({ outputSchema }: McpTool, { reads }: ToolUse): Part {
  if (reads?.length === 0 || (reads ?? outputSchema) === undefined) return part({}, [{}]);
  const names = reads?.map((field) => (field.startsWith('/') ? pointerKeys(field)[0] : field));
  const schema =
    outputSchema === undefined
      ? { type: 'object', required: [...new Set(names)] }
      : neededResult(outputSchema, reads);
  return part(schema, [madeUpExample({ schema })]);
}

/** Part of a list will do only if it has all the tools that are named. */
async function readTools({ toolList, tools }: Reliance): Promise<Map<string, McpTool>> {
  const isFile = typeof toolList === 'string';
  const document = isFile ? await readDocument(toolList) : overTheWire(toolList, 'toolList');
  return within(isFile ? toolList : 'toolList', () => {
    const listed = parseToolList(document, { mayBePartial: tools !== undefined });
    const names = Array.isArray(tools) ? (tools as string[]) : Object.keys(tools ?? {});
    return names.every((name) => listed.has(name)) ? listed : parseToolList(document);
  });
}

export async function toolExpectations(
  client: string,
  reliance: Reliance,
): Promise<NewInteraction[]> {
  refuseUnknownOptions('expectTools', reliance, ['server', 'toolList', 'tools']);
  const server = nameAt(reliance.server, 'server');
  const listed = await readTools(reliance);
  const { tools = [...listed.keys()] } = reliance;
  const uses: [string, ToolUse][] = Array.isArray(tools)
    ? tools.map((name: string) => [name, {}])
    : Object.entries(tools as Record<string, ToolUse>);
  if (uses.length === 0) throw new InputError(`${client} relies on no tool of ${server}.`);
  return uses.map(([type, use]) => {
    const tool = listed.get(type);
    if (!tool)
      throw new InputError(`${server} lists no tool ${type}.${didYouMean(type, listed.keys())}`);
    refuseUnknownOptions(`The tool ${type}`, use, ['sends', 'reads', 'examples', 'keep', 'state']);
    for (const key of ['sends', 'reads', 'examples', 'keep'] as const)
      listAt(use[key], `${key} of ${type}`);
    const route = { from: client, to: server, type };
    return {
      kind: 'call',
      provider: server,
      type,
      states: statesOf(use.state),
      transport: { protocol: 'mcp', path: '' },
      request: within(`the input of ${type}`, () => requestPart(route, tool, use)),
      response: within(`the output of ${type}`, () => responsePart(tool, use)),
    };
  });
}
