import { obtain } from '../../../support/lists.ts';
import { type Fault, fault } from '../../../schema/diagnosis/fault.ts';
import type { JsonSchema } from '../../../schema/types.ts';
import { parameterSchemas } from '../reference/graphs.ts';
import type { Api } from '../reference/read-reference.ts';
import type { Content, Location, Operation } from '../reference/types.ts';
import type { EvidenceFinding } from '../rules/rule.ts';
import { fromText } from './parameters.ts';
import { SchemaPlace } from '../../../traffic/places/schema-place.ts';
import { type CallBody, compareBody, countOfCall } from './compare-body.ts';

export type ParameterValues = Partial<Record<Location, Record<string, unknown>>>;

/** One real call of an operation. What is absent is not known. */
export interface ApiCall {
  operation: Operation;
  source: string;
  /** Absent for a recorded success, whose status is not kept. */
  status?: number | undefined;
  parameters?: ParameterValues | undefined;
  /** Null when it had none. */
  request?: CallBody | null | undefined;
  response?: CallBody | undefined;
  /** Whether the other end recorded it too. It is checked again, but not counted again. */
  isRepeat?: boolean;
}

export interface OperationTally {
  calls: number;
  /** By the name of the part: a location, `body`, or `response` and a status. */
  parts: Map<string, SchemaPlace>;
  /** The parts of the successful replies. A reply that was no JSON has no place in `parts`. */
  replies: Set<string>;
}

/** The documented response that a status falls under. */
export function responseKey({ responses }: Operation, status: number): string | undefined {
  const keys = [String(status), `${Math.floor(status / 100)}XX`];
  // Beside a documented success, `default` stands for the errors.
  const isCovered = status >= 300 || !Object.keys(responses).some((key) => key.startsWith('2'));
  return [...keys, ...(isCovered ? ['default'] : [])].find((key) => Object.hasOwn(responses, key));
}

/** Holds calls against the reference as they come. Its size does not grow with their number. */
export class CallTally {
  readonly tallies = new Map<Operation, OperationTally>();
  readonly secrets: string[] = [];
  readonly #findings = new Map<string, EvidenceFinding>();
  readonly #api: Api;

  constructor(api: Api) {
    this.#api = api;
  }

  get findings(): EvidenceFinding[] {
    return [...this.#findings.values()];
  }

  /** Keeps the first finding of each kind at each place. */
  report(found: Fault, where: Partial<EvidenceFinding>): void {
    const { operation, part, path = '', severity = 'error' } = where;
    const key = [operation, part, path, severity, found.code, found.message].join('\n');
    const { code, ...words } = found;
    obtain(this.#findings, key, () => ({ code, severity, path, ...words, ...where }));
  }

  reportCall(
    { operation, source }: ApiCall,
    found: Fault,
    where: Partial<EvidenceFinding> = {},
  ): void {
    const at = this.#api.notes.originOf(operation);
    this.report(found, { operation: operation.name, at, source, ...where });
  }

  add(call: ApiCall): void {
    const { operation, status = 200, response } = call;
    const tally = obtain(this.tallies, operation, (): OperationTally => ({
      calls: 0,
      parts: new Map(),
      replies: new Set(),
    }));
    if (!call.isRepeat) tally.calls++;
    // A request that was refused says nothing of what the API takes.
    if (status < 400) this.#addRequest(call, tally);
    const key = call.status === undefined ? this.#successKey(call) : responseKey(operation, status);
    const content = key === undefined ? undefined : operation.responses[key];
    const part = `response ${key}`;
    if (status < 400) tally.replies.add(part);
    if (content && response) this.#compare(call, tally, part, content, response);
  }

  /** Of the documented successes, the first that the recorded body fits. */
  #successKey({ operation, response }: ApiCall): string | undefined {
    const keys = Object.keys(operation.responses).filter((key) => key.startsWith('2'));
    if (keys.length < 2) return keys[0] ?? responseKey(operation, 200);
    const described = keys.filter((key) => operation.responses[key]?.schema !== undefined);
    const fitting = described.find((key) =>
      this.#api.graphs
        .mergedOf(operation.responses[key]?.schema, 'response')
        .accepts(response?.body),
    );
    return fitting ?? described[0] ?? keys[0];
  }

  #addRequest(call: ApiCall, tally: OperationTally): void {
    const { operation, parameters = {}, request } = call;
    const schemas = parameterSchemas(operation);
    for (const [location, values] of Object.entries(parameters) as [Location, object][]) {
      const schema = schemas.get(location);
      const wanted = this.#api.graphs.mergedOf(schema, 'request');
      const entries = Object.entries(values).map(([name, value]) => {
        const documented = operation.parameters.find((p) => p.in === location && p.name === name);
        return [name, fromText(wanted.ofKey(name), value, documented?.separator)];
      });
      if (!schema && entries.length === 0) continue;
      this.#compare(call, tally, location, { schema }, { body: Object.fromEntries(entries) });
    }
    if (!parameters.path) this.#assumePath(call, tally, schemas.get('path'));
    if (request) this.#compare(call, tally, 'body', operation.body ?? {}, request);
    else if (request === null && operation.body?.required) {
      const message = 'is documented as required, but the call succeeded without it.';
      const found = fault('required-but-absent', message, 'Make it optional, or mend the API.');
      this.reportCall(call, found, { part: 'body' });
    }
  }

  /** A recording keeps no path, but a call that succeeded had each of its parameters. */
  #assumePath(
    { isRepeat }: ApiCall,
    { parts }: OperationTally,
    schema: JsonSchema | undefined,
  ): void {
    if (schema === undefined) return;
    const merged = this.#api.graphs.mergedOf(schema, 'request');
    const place = obtain(parts, 'path', () => new SchemaPlace(merged));
    const variant = place.variant(merged);
    countOfCall(place, isRepeat);
    for (const name of merged.fields.keys()) countOfCall(variant.field(name), isRepeat);
  }

  #compare(
    call: ApiCall,
    { parts }: OperationTally,
    part: string,
    content: Pick<Content, 'schema'>,
    message: CallBody,
  ): void {
    const { graphs, notes, seed } = this.#api;
    const direction = part.startsWith('response') ? 'response' : 'request';
    const place = obtain(
      parts,
      part,
      () => new SchemaPlace(graphs.mergedOf(content.schema, direction)),
    );
    compareBody(place, message, {
      direction,
      isRepeat: call.isRepeat,
      secrets: this.secrets,
      report: (path, found, documented) => {
        // The part that holds the keywords is more use than one that only refers to it.
        const node = documented.parts.find((each) => each.types ?? each.properties);
        const pointer = (node ?? documented.parts[0])?.pointer;
        const at = pointer ? graphs.originOf(pointer) : notes.originOf(content);
        const severity = seed && found.code === 'undocumented-field' ? 'warning' : 'error';
        this.reportCall(call, found, { part, path, severity, ...(at && { at }) });
      },
    });
  }
}
