import { once } from '../../support/eventually.ts';
import { isContract } from '../../contracts/is-contract.ts';
import { readDefinition } from '../../contracts/read-definition.ts';
import type { Contract, Message } from '../../contracts/types.ts';
import { InputError, within } from '../../support/input-error.ts';
import { refuseUnknownOptions, requireFunction } from '../../support/options.ts';
import { possibleTypes } from '../../schema/nodes.ts';
import { resolveSchema } from '../../schema/resolve.ts';
import { withoutZodRules } from '../../schema/zod-rule/zod-rule.ts';
import {
  readToolDefinition,
  type ToolSpec,
  vendorToolName,
} from '../../protocols/vendors/tool-definition.ts';
import { type VendorForm, vendorForm } from '../../protocols/vendors/vendor-form.ts';
import type { HarnessOptions, HarnessTool, ToolCall } from './harness-types.ts';
import { resultType } from '../../model/route.ts';
import { type CallGuards, createCallGuards } from './call-guards.ts';

type ToolStep = (input: unknown, call: ToolCall) => unknown;

/** A tool with all that a call needs, copied so that nothing can change it later. */
export interface ReadyTool extends CallGuards {
  name: string;
  isPeer: boolean;
  /** Whether a string is the argument itself, rather than JSON text. */
  takesText(): boolean;
  form?: (() => VendorForm) | undefined;
  normalisers: readonly ToolStep[];
  authorisers: readonly ToolStep[];
  run: ToolStep;
  spec(): ToolSpec;
}

const TOOL_KEYS = ['tool', 'run', 'normalise', 'authorise', 'description', 'peer', 'version'];

function messagesOf(
  tool: unknown,
): Pick<Contract, 'message' | 'response'> & { description?: string } {
  if (isContract(tool)) return tool;
  const { name, description, input, output } = readToolDefinition(tool);
  const read = (type: string, schema: unknown): Message =>
    within(type, () => readDefinition(type, schema, []).message);
  return {
    description,
    message: read(name, input),
    response: output === undefined ? undefined : read(resultType(name), output),
  };
}

function prepare(agent: string, given: HarnessTool, shared: HarnessOptions): ReadyTool {
  refuseUnknownOptions('a tool', given, TOOL_KEYS);
  requireFunction('run', given.run);
  const { peer, version } = given;
  const { strict, caller = 'model', recorder, onViolation, waivers, senderVersion } = shared;
  const options = { recorder, onViolation, waivers, senderVersion };
  const { message, response, ...defined } = messagesOf(given.tool);
  const { type } = message;
  const description = given.description ?? defined.description;
  const isPeer = peer !== undefined;
  // `version` is that of what this agent sends: a peer's request, or its own tool's result.
  const [requestVersion, resultVersion] = isPeer ? [version, undefined] : [undefined, version];
  const guards = createCallGuards(
    isPeer ? { from: agent, to: peer, type } : { from: caller, to: agent, type },
    { message, response },
    { ...options, side: isPeer ? 'sender' : 'receiver', version: requestVersion },
    resultVersion,
  );
  const asked = once(() => message.accepted(requestVersion ?? message.current));
  const types = once(() => possibleTypes(resolveSchema(asked().schema)));
  const form = strict && once(() => vendorForm(asked(), strict, 'arguments'));
  const steps = (...all: unknown[]): ToolStep[] =>
    all.filter((step) => step !== undefined) as ToolStep[];
  return {
    name: type,
    isPeer,
    takesText: () => !form && types().includes('string') && !types().includes('object'),
    form,
    ...guards,
    normalisers: steps(shared.normalise, given.normalise),
    authorisers: steps(shared.authorise, given.authorise),
    run: given.run as ToolStep,
    spec: () => ({
      name: type,
      description,
      input: form ? form().schema : withoutZodRules(asked().schema),
      output:
        response && withoutZodRules(response.sent(isPeer ? response.current : version).schema),
      strict: !!form,
    }),
  };
}

/** The tools under their own names, and under the names that vendors know them by. */
export function prepareTools(agent: string, options: HarnessOptions): Map<string, ReadyTool> {
  if (!Array.isArray(options.tools)) throw new InputError('needs tools: a list of { tool, run }.');
  const tools = new Map<string, ReadyTool>();
  for (const [index, given] of (options.tools as HarnessTool[]).entries()) {
    const tool = within(`tools[${index}]`, () => prepare(agent, given, options));
    const alias = options.strict ? vendorToolName(tool.name) : tool.name;
    for (const name of new Set([tool.name, alias])) {
      if (tools.has(name)) throw new InputError(`has two tools named ${name}.`);
      tools.set(name, tool);
    }
  }
  return tools;
}
