import type { SchemaObject } from '../../../schema/types.ts';
import {
  type ToolDefinition,
  type ToolFormat,
  type ToolSpec,
  writeToolDefinition,
} from '../../../protocols/vendors/tool-definition.ts';
import type { Api } from '../reference/read-reference.ts';
import { type Operation, SAFE_METHODS } from '../reference/types.ts';
import type { EvidenceFinding } from '../rules/rule.ts';
import type { CallTally, OperationTally } from '../tally/call-tally.ts';
import type { SchemaPlace } from '../../../traffic/places/schema-place.ts';
import { argumentNames, toolName } from './names.ts';
import { anyOf, ConfirmedSchemas } from './confirmed-schema.ts';

export const TOOL_FORMATS = ['mcp', 'openai', 'anthropic', 'gemini'] as const;

export type Tools = Record<ToolFormat, (ToolDefinition & Record<string, unknown>)[]>;

/** The schema of the arguments, or the required ones that no call has confirmed. */
function inputOf(operation: Operation, { parts }: OperationTally): SchemaObject | string[] {
  const wanted = Array.from(argumentNames(operation), ([key, { name, in: location, required }]) => {
    const [variant] = parts.get(location)?.variants.values() ?? [];
    return { key, required, place: variant?.fields.get(name) as SchemaPlace | undefined };
  });
  const { body } = operation;
  if (body) {
    const place = body.schema === undefined ? undefined : parts.get('body');
    wanted.push({ key: 'body', required: body.required, place });
  }
  const schemas = new ConfirmedSchemas('request');
  const properties = wanted.flatMap(({ key, required, place }) => {
    if (place?.isConfirmed) return [[key, schemas.of(place)]];
    if (required) schemas.lacking.push(key);
    return [];
  });
  if (schemas.lacking.length > 0) return schemas.lacking;
  const required = wanted.filter((each) => each.required).map(({ key }) => key);
  return {
    type: 'object',
    properties: Object.fromEntries(properties),
    ...(required.length > 0 && { required }),
    additionalProperties: false,
  };
}

/** MCP takes only an object's schema, so a tool that may return anything else has none. */
function outputOf(
  { responses }: Operation,
  { parts, replies }: OperationTally,
): SchemaObject | undefined {
  const schemas = new ConfirmedSchemas('response');
  const outputs: SchemaObject[] = [];
  for (const [status, { schema }] of Object.entries(responses)) {
    const part = `response ${status}`;
    if (!replies.has(part) && !status.startsWith('2')) continue;
    const place = parts.get(part);
    if (schema === undefined || (place && place.schema.types.join() !== 'object')) return undefined;
    outputs.push(place?.isConfirmed ? schemas.of(place) : {});
  }
  const isKnown = outputs.some((output) => Object.keys(output).length > 0);
  return isKnown ? { type: 'object', ...anyOf(outputs) } : undefined;
}

/** A tool for each operation that a call has succeeded with. */
export function makeTools(
  { hash, reference, notes }: Api,
  { tallies }: CallTally,
): { tools: Tools; findings: EvidenceFinding[] } {
  const tools: Tools = { mcp: [], openai: [], anthropic: [], gemini: [] };
  const findings: EvidenceFinding[] = [];
  for (const operation of reference.operations) {
    const tally = tallies.get(operation);
    if (!tally?.replies.size) continue;
    const { name, method, path, description } = operation;
    const input = inputOf(operation, tally);
    if (Array.isArray(input)) {
      findings.push({
        code: 'unconfirmed-input',
        severity: 'warning',
        path: '',
        message: `gets no tool: it requires ${input.join(', ')}, which no call has confirmed.`,
        fix: 'Add a probe that sends it. Recordings keep no query, header or credential.',
        operation: name,
        at: notes.originOf(operation),
      });
      continue;
    }
    const spec: ToolSpec = {
      name: toolName(operation),
      description: description || `${method} ${path}`,
      input,
      output: outputOf(operation, tally),
    };
    const ofMcp = {
      annotations: { readOnlyHint: SAFE_METHODS.includes(method) },
      _meta: { 'agent-pact/evidence': { reference: hash, method, path } },
    };
    for (const format of TOOL_FORMATS) {
      tools[format].push({ ...writeToolDefinition(spec, format), ...(format === 'mcp' && ofMcp) });
    }
  }
  return { tools, findings };
}
