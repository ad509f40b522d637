import { isStandardSchema } from '../../contracts/library.ts';
import type { Message } from '../../contracts/types.ts';
import { MAX_NESTING, nestsDeeperThan } from '../../support/json.ts';
import { obtain } from '../../support/lists.ts';
import { failureRecorder } from '../../checks/guard/failure.ts';
import type { GuardOptions, Recording } from '../../checks/guard/guard.ts';
import { parseModelText } from '../../checks/guard/model-text.ts';
import { dataOrText } from '../../protocols/fields.ts';
import { memoryCheckpoint, type Stop, wireCheckpoint } from '../checkpoint.ts';
import type { Contracts, ContractsByName } from '../options.ts';
import { declaredMessage } from '../tool-schemas.ts';
import { mayHaveBeenOptional, wasOptional } from './sdk-traits.ts';
import { beforeStrictMode, dropAbsentFields } from './strict-mode.ts';
import { resultType } from '../../model/route.ts';
import type { Eventually } from '../../support/eventually.ts';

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
  schema: object | undefined;
  isStrict: boolean;
}

interface Passage {
  from: string;
  to: string;
  recording?: Recording;
  mode?: 'report';
}

interface Expected {
  message?: Message | undefined;
  /** Where `message` is a guess from a strict form: the same, with the optional fields that are certain. */
  certain?: Message | undefined;
}

const ownExpectations = new WeakMap<object, Expected>();

function ownExpectation({ name, schema, isStrict }: Subject): Expected {
  if (!schema) return {};
  return obtain(ownExpectations, schema, () => {
    if (!isStrict || isStandardSchema(schema)) return { message: declaredMessage(name, schema) };
    const message = declaredMessage(name, beforeStrictMode({ ...schema }, mayHaveBeenOptional));
    const certain = message && declaredMessage(name, beforeStrictMode({ ...schema }, wasOptional));
    return { message, certain };
  });
}

/** Drops the nulls that stand for absent fields, and gives the places of those that may have been values. */
function dropNulls(body: unknown, { message, certain }: Expected): string[] {
  if (!message || nestsDeeperThan(body, MAX_NESTING)) return [];
  if (certain) dropAbsentFields(body, certain);
  const dropped = dropAbsentFields(body, message);
  return certain ? dropped : [];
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

  toolCall(tool: Subject, text: string, recording: Recording): Eventually<Stop> {
    const { caller = 'model' } = this.#options;
    return this.#written(tool, text, { from: caller, to: this.#agent, recording });
  }

  handoff(handoff: Subject, to: string, text: string): Eventually<Stop> {
    return this.#written(handoff, text, { from: this.#agent, to });
  }

  /** With `report`, it only tells of a violation, whatever the mode. */
  output(output: Subject, text: string, mode?: 'report'): Eventually<Stop> {
    const { user = 'user' } = this.#options;
    return this.#written(output, text, { from: this.#agent, to: user, mode });
  }

  toolResult(tool: Subject, result: unknown, callId: string): Eventually<Stop> {
    const contract = this.#contracts.get(tool.name);
    const type = resultType(contract?.type ?? tool.name);
    const route = { from: this.#agent, to: this.#options.caller ?? 'model', type };
    const check = wireCheckpoint(
      route,
      contract?.response ?? ownExpectation(tool).message,
      'sender',
      this.#options,
    );
    // Tools often return their JSON as text.
    return check(typeof result === 'string' ? dataOrText(result) : result, { callId });
  }

  /** Records what the model is told in place of a result. */
  toolFailure(name: string, why: unknown, callId: string): void {
    const type = this.#contracts.get(name)?.type ?? name;
    const call = { from: this.#options.caller ?? 'model', to: this.#agent, type };
    failureRecorder(call, 'sender', this.#options)(why, { callId });
  }

  /** Checks JSON text that a model wrote. It did so whatever its faults, so it is recorded as received. */
  #written(subject: Subject, text: string, passage: Passage): Eventually<Stop> {
    const { from, to, recording, mode = this.#options.mode } = passage;
    const contract = this.#contracts.get(subject.name);
    const expected = contract ?? ownExpectation(subject);
    const body = readJson(text.trim() || '{}');
    const inDoubt = subject.isStrict && text.includes('null') ? dropNulls(body, expected) : [];
    const route = { from, to, type: contract?.type ?? subject.name };
    const options = { ...this.#options, mode };
    const { recorder } = options;
    if (recorder && inDoubt.length > 0) {
      options.recorder = { record: (line) => recorder.record({ ...line, redacted: inDoubt }) };
    }
    return memoryCheckpoint(route, expected.message, 'receiver', options)(body, recording);
  }
}
