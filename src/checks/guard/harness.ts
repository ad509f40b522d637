import { randomUUID } from 'node:crypto';
import { isThenable } from '../../support/eventually.ts';
import type { Contract, Parsed } from '../../contracts/types.ts';
import type { Finding } from '../../model/finding.ts';
import { within } from '../../support/input-error.ts';
import { MAX_NESTING } from '../../support/json.ts';
import { nameAt } from '../../support/shape.ts';
import { refuseUnknownOptions, wrongOption } from '../../support/options.ts';
import {
  type ToolDefinition,
  writeToolDefinition,
} from '../../protocols/vendors/tool-definition.ts';
import { modeOf } from '../../protocols/vendors/vendors.ts';
import { isUnanswered } from './call-guards.ts';
import { checkGuardOptions, notify, type OpenCall, type RecordedWith } from './guard.ts';
import { prepareTools, type ReadyTool } from './harness-tool.ts';
import type {
  ToolCallOptions,
  Harness,
  HarnessLimits,
  HarnessOptions,
  ToolOutcome,
  Refusal,
  Stage,
} from './harness-types.ts';
import { parseModelText } from './model-text.ts';
import { chainTooLong, notAuthorised, refusal, stepFailed, unknownTool } from './refusal.ts';
import { structuralFault, tooLarge } from './structure.ts';
import { ContractViolation } from './violation.ts';

const DEFAULT_LIMITS: HarnessLimits = { maxBytes: 2 ** 22, maxNesting: 64, maxChain: 8 };

const OPTIONS = [
  'tools',
  'normalise',
  'authorise',
  'caller',
  'strict',
  'limits',
  'onRefusal',
  'recorder',
  'onViolation',
  'waivers',
  'senderVersion',
];

function readLimits(given: Partial<HarnessLimits> = {}): HarnessLimits {
  refuseUnknownOptions('limits', given, Object.keys(DEFAULT_LIMITS));
  const limits = { ...DEFAULT_LIMITS };
  for (const name of Object.keys(limits) as (keyof HarnessLimits)[]) {
    const limit = (limits[name] = given[name] ?? limits[name]);
    if (typeof limit !== 'number' || !(limit >= 0))
      throw wrongOption(`limits.${name}`, limit, 'a number from 0');
  }
  return { ...limits, maxNesting: Math.min(Math.floor(limits.maxNesting), MAX_NESTING) };
}

/** The arguments as a value within the limits. Text is measured before it is parsed. */
function readArguments(tool: ReadyTool, input: unknown, limits: HarnessLimits): Parsed {
  let value = input;
  if (typeof input === 'string' && !tool.takesText()) {
    if (Buffer.byteLength(input) > limits.maxBytes)
      return { ok: false, findings: [tooLarge(limits.maxBytes)] };
    const parsed = parseModelText(input.trim() || '{}');
    if (!parsed.ok) return parsed;
    value = parsed.value;
  }
  const fault = structuralFault(value, limits);
  return fault ? { ok: false, findings: [fault] } : { ok: true, value };
}

const lengthOf = (chain: string): number => (chain === '' ? 0 : chain.split(',').length);

function build(agent: string, options: HarnessOptions): Harness {
  refuseUnknownOptions('createHarness', options, OPTIONS);
  const { strict, onRefusal, recorder, waivers } = options;
  checkGuardOptions('createHarness', { recorder, waivers });
  if (strict !== undefined) modeOf(strict);
  const limits = readLimits(options.limits);
  const tools = prepareTools(agent, options);
  const link = encodeURIComponent(agent);

  const refuse: typeof refusal = (...why) => {
    const refused = refusal(...why);
    if (onRefusal) notify(onRefusal, refused);
    return refused;
  };

  // The order of the steps is this function's text: there is no list of them to change.
  async function call(
    name: string,
    input: unknown = {},
    given?: ToolCallOptions,
  ): Promise<ToolOutcome> {
    const tool = tools.get(name);
    if (!tool) return refuse(String(name), 'structure', [unknownTool(String(name), tools.keys())]);
    let stage: Stage = 'structure';
    let recording: RecordedWith | undefined;
    const fail = (findings: readonly Finding[], cause?: unknown): Refusal => {
      const refused = refuse(name, stage, findings, cause);
      if (isUnanswered(recording)) tool.recordFailure(refused.text, recording);
      return refused;
    };
    try {
      const earlier = String(given?.chain ?? '');
      const chain = !tool.isPeer ? earlier : earlier === '' ? link : `${earlier},${link}`;
      if (lengthOf(chain) > limits.maxChain)
        return refuse(name, stage, [chainTooLong(limits.maxChain)]);
      const read = readArguments(tool, input, limits);
      if (!read.ok) return refuse(name, stage, read.findings);

      stage = 'schema';
      let { value } = read;
      if (tool.form) {
        const findings = tool.form().check(value);
        if (findings.length > 0) return refuse(name, stage, findings);
        value = tool.form().restore(value);
        // Decoding may have turned text into further levels.
        const fault = structuralFault(value, limits);
        if (fault) return refuse(name, 'structure', [fault]);
      }
      recording = recorder && {
        callId: given?.callId ?? randomUUID(),
        conversationId: given?.conversationId,
      };
      const open: OpenCall = {};
      value = tool.request(value, recording, open);
      if (isThenable(value)) value = await value;

      stage = 'normalise';
      const toolCall = {
        tool: tool.name,
        chain,
        context: given?.context,
        conversationId: given?.conversationId,
      };
      for (const normalise of tool.normalisers) {
        value = normalise(value, toolCall);
        if (isThenable(value)) value = await value;
      }

      stage = 'authorise';
      for (const authorise of tool.authorisers) {
        let answer = authorise(value, toolCall);
        if (isThenable(answer)) answer = await answer;
        if (answer !== true) return fail([notAuthorised(answer)]);
      }

      stage = 'tool';
      value = tool.run(value, toolCall);
      if (isThenable(value)) value = await value;

      stage = 'result';
      value = tool.response(value, recording, open);
      return { ok: true, value: isThenable(value) ? await value : value };
    } catch (error) {
      return error instanceof ContractViolation && (stage === 'schema' || stage === 'result')
        ? fail(error.findings, error.thrown)
        : fail([stepFailed(stage)], error);
    }
  }

  const definitions: Harness['definitions'] = () =>
    [...new Set(tools.values())].map((tool) =>
      structuredClone(writeToolDefinition(tool.spec(), strict ?? 'mcp')),
    );
  return Object.freeze({ call, definitions });
}

/** One fixed pipeline for all of an agent's tool calls and peer calls. */
export function createHarness<
  const Sources extends readonly (Contract | ToolDefinition)[],
  Context = unknown,
>(agent: string, options: HarnessOptions<Sources, Context>): Harness<Context> {
  nameAt(agent, "createHarness's first argument");
  return within(`the harness of ${agent}`, () =>
    build(agent, (options ?? {}) as unknown as HarnessOptions),
  );
}
