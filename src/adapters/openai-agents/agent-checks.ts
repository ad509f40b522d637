import type { Eventually, Message } from '../../contract/types.ts';
import { resultType, type Route } from '../../finding/finding.ts';
import { isObject, MAX_NESTING, nestsDeeperThan } from '../../finding/json.ts';
import type { GuardOptions, Recording } from '../../guard/guard.ts';
import { parseModelText } from '../../guard/model-text.ts';
import { memoized } from '../../schema/nodes.ts';
import { type Checkpoint, memoryCheckpoint, type Stop, wireCheckpoint } from '../checkpoint.ts';
import type { Contracts, ContractsByName } from '../options.ts';
import { declaredMessage, exportedMessage } from '../tool-schemas.ts';
import { beforeStrictMode, withoutAbsentFields } from './strict-mode.ts';

export interface AgentGuardOptions extends GuardOptions {
  /** Who calls an agent's tools, in routes. The default is `model`. */
  caller?: string;
  /** Who reads an agent's final output. The default is `user`. */
  user?: string;
  /** Each stands in for the schemas of the tool, the handoff or the `<agent>.output` that it names. */
  contracts?: Contracts;
}

/** A tool, a handoff or an output type, as the SDK describes it. */
export interface Subject {
  name: string;
  schema: unknown;
  isStrict: boolean;
}

/** Checks JSON text that a model wrote. */
type TextCheck = (text: string, recording?: Recording) => Eventually<Stop>;

const ownMessages = {
  strict: memoized((schema: object) => declaredMessage('a tool', beforeStrictMode({ ...schema }))),
  plain: memoized(
    (schema: object) => exportedMessage('output', schema) ?? declaredMessage('a tool', schema),
  ),
};

function ownMessage({ schema, isStrict }: Subject): Message | undefined {
  if (Object(schema) !== schema) return undefined;
  const isRewritten = isStrict && !('~standard' in (schema as object));
  return ownMessages[isRewritten ? 'strict' : 'plain'](schema as object);
}

/** Text that is not JSON is judged, and recorded, as the string that it is. */
function readJson(text: string): unknown {
  const parsed = parseModelText(text);
  return parsed.ok ? parsed.value : text;
}

/** The checks of one agent. */
export class AgentChecks {
  readonly #agent: string;
  readonly #contracts: ContractsByName;
  readonly #options: AgentGuardOptions;

  constructor(agent: string, contracts: ContractsByName, options: AgentGuardOptions) {
    this.#agent = agent;
    this.#contracts = contracts;
    this.#options = options;
  }

  /** The checks, with the same settings, of an agent that this one leads to. */
  for(agent: string): AgentChecks {
    return new AgentChecks(agent, this.#contracts, this.#options);
  }

  toolCall(tool: Subject): TextCheck {
    return this.#written(tool, this.#options.caller ?? 'model', this.#agent, this.#options);
  }

  handoff(handoff: Subject, to: string): TextCheck {
    return this.#written(handoff, this.#agent, to, this.#options);
  }

  /** With `report`, it only tells of a violation, whatever the mode. */
  output(output: Subject, mode = this.#options.mode): TextCheck {
    return this.#written(output, this.#agent, this.#options.user ?? 'user', {
      ...this.#options,
      mode,
    });
  }

  toolResult(tool: Subject): Checkpoint {
    const contract = this.#contracts.get(tool.name);
    const expected = contract?.response ?? ownMessage(tool);
    const type = resultType(contract?.type ?? tool.name);
    const route = { from: this.#agent, to: this.#options.caller ?? 'model', type };
    const check = wireCheckpoint(route, expected, 'sender', this.#options);
    return (result, recording) => {
      // Tools often return their JSON as text.
      const parsed = typeof result === 'string' ? readJson(result) : result;
      const body = isObject(parsed) || Array.isArray(parsed) ? parsed : result;
      const isRewritten = tool.isStrict && expected && !contract?.response;
      return check(
        isRewritten ? withoutAbsentFields(body, expected) : body,
        body !== undefined && recording,
      );
    };
  }

  #written(subject: Subject, from: string, to: string, options: GuardOptions): TextCheck {
    const contract = this.#contracts.get(subject.name);
    const expected = contract?.message ?? ownMessage(subject);
    const route: Route = { from, to, type: contract?.type ?? subject.name };
    // A model wrote it whatever its faults, so it is recorded as a receiver would.
    const check = memoryCheckpoint(route, expected, 'receiver', options);
    return (text, recording) => {
      const body = readJson(text.trim() || '{}');
      const isRestorable = expected && subject.isStrict && !nestsDeeperThan(body, MAX_NESTING);
      return check(isRestorable ? withoutAbsentFields(body, expected) : body, recording);
    };
  }
}
