import { hash } from 'node:crypto';
import { resultType } from '../finding/finding.ts';
import { isObject } from '../finding/json.ts';
import {
  type DataPart,
  dataParts,
  declaredTypeOf,
  hasFailed,
  isFromUser,
  isProtobufMessage,
  partsOf,
  textOf,
  unwrapEvent,
} from './a2a-shapes.ts';
import { asList, asName, asObject, errorText } from './fields.ts';
import { newCallId, type WireError, type WireMessage } from './message.ts';
import { Recent } from './recent.ts';

/** The type of a request that nobody has named. */
const UNNAMED = 'message';

interface A2aPart extends Pick<DataPart, 'body' | 'declaredType'> {
  /** `request` is the caller's message. The others are places in the callee's answer. */
  place: 'request' | 'message' | 'artifact' | 'status' | 'history';
}

/** The type of every request, or a function that names a part and otherwise returns undefined. */
export type A2aNaming = string | ((part: A2aPart) => string | undefined);

export interface A2aCall {
  /** The type that its results are named after. */
  type: string;
  /** One for each data part of the caller's message. */
  requests: WireMessage[];
  /**
   * What is new in the call's result or in one event of its stream, with or without the JSON-RPC
   * envelope. A part that an earlier event or poll of the same task showed is left out.
   */
  answer(event: unknown): (WireMessage | WireError)[];
}

/** What has been seen of one task, over all the calls that touch it. */
interface Task {
  type: string;
  callId: string;
  isProtobuf: boolean;
  /** A digest of each data part, by its id. */
  seen: Map<string, string>;
  /** How many parts each artifact has so far, which is where appended ones begin. */
  lengths: Map<string, number>;
}

/**
 * Finds the data parts in A2A calls. A request's type is the one that `naming` gives, else the
 * `type`, `skillId` or `skill` in the metadata of the part or of its message, else `message`. Every
 * data part that the callee answers with is a `<type>.result`.
 */
export class A2aDecoder {
  readonly #naming: A2aNaming | undefined;
  readonly #tasks = new Recent<unknown, Task>();

  constructor(naming?: A2aNaming) {
    this.#naming = naming;
  }

  /** Begins a call from its parameters: `{ message }` to send one, `{ id }` to ask after a task. */
  call(params: unknown): A2aCall {
    const { message: sent, id: taskId } = asObject(params);
    const message = asObject(sent);
    const earlier = this.#tasks.get(taskId ?? message.taskId);
    const callId = (sent === undefined ? earlier?.callId : undefined) ?? newCallId();
    const fixed = typeof this.#naming === 'string' ? this.#naming : undefined;
    const usual = fixed ?? declaredTypeOf(message) ?? earlier?.type ?? UNNAMED;
    const messageId = asName(message.messageId);
    const requests = dataParts(message).map((part): WireMessage => ({
      kind: 'request',
      type: this.#chosenType(part, 'request') ?? fixed ?? part.declaredType ?? usual,
      body: part.body,
      callId,
      ...(messageId && { id: `${messageId}#${part.index}` }),
    }));
    const type = requests[0]?.type ?? usual;
    const isProtobuf = sent === undefined ? !!earlier?.isProtobuf : isProtobufMessage(message);
    const task = { seen: new Map(), lengths: new Map(), ...earlier, type, callId, isProtobuf };
    return { type, requests, answer: (event) => this.#answer(task, event) };
  }

  #chosenType({ body, declaredType }: DataPart, place: A2aPart['place']): string | undefined {
    if (typeof this.#naming !== 'function') return undefined;
    return this.#naming({ body, declaredType, place });
  }

  #answer(task: Task, received: unknown): (WireMessage | WireError)[] {
    const failure = (text: string): WireError => {
      return { kind: 'error', type: resultType(task.type), callId: task.callId, text };
    };
    const { result = received, error } = asObject(received);
    if (isObject(error)) return [failure(errorText(error))];
    const event = unwrapEvent(result);
    const taskId = asName(event.taskId) ?? asName(event.id);
    if (taskId) this.#tasks.set(taskId, task);

    task.isProtobuf ||= asList(event.history).map(asObject).some(isProtobufMessage);

    const status = asObject(event.status);
    const statusMessage = asObject(status.message);
    const inStatus = this.#inMessage(task, statusMessage, 'status');
    return [
      ...this.#inMessage(task, event, 'message'),
      ...asList(event.history).flatMap((each) => this.#inMessage(task, asObject(each), 'history')),
      ...asList(event.artifacts).flatMap((each) => this.#inArtifact(task, asObject(each), false)),
      ...this.#inArtifact(task, asObject(event.artifact), event.append === true),
      ...(hasFailed(status) ? [failure(textOf(statusMessage) || 'The task failed.')] : inStatus),
    ];
  }

  #inMessage(task: Task, message: Record<string, unknown>, place: A2aPart['place']): WireMessage[] {
    // A task's history and first status repeat the request. A direct answer counts in any role.
    if (place !== 'message' && isFromUser(message)) return [];
    return this.#unseen(task, dataParts(message), asName(message.messageId), place);
  }

  #inArtifact(task: Task, artifact: Record<string, unknown>, append: boolean): WireMessage[] {
    const id = asName(artifact.artifactId) ?? '';
    const offset = append ? (task.lengths.get(id) ?? 0) : 0;
    task.lengths.set(id, offset + partsOf(artifact).length);
    const parts = dataParts(artifact, task.isProtobuf).map((part) => ({
      ...part,
      index: offset + part.index,
    }));
    return this.#unseen(task, parts, id, 'artifact');
  }

  #unseen(task: Task, parts: DataPart[], holderId = '', place: A2aPart['place']): WireMessage[] {
    return parts.flatMap((part): WireMessage | [] => {
      const id = `${holderId}#${part.index}`;
      // The content counts too: an artifact can be replaced under its old id.
      const digest = hash('sha1', JSON.stringify(part.body), 'base64');
      if (task.seen.get(id) === digest) return [];
      task.seen.set(id, digest);
      const type = this.#chosenType(part, place) ?? resultType(task.type);
      return {
        kind: 'result',
        type,
        body: part.body,
        callId: task.callId,
        ...(holderId && { id }),
      };
    });
  }
}
