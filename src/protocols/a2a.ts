import { hash } from 'node:crypto';
import { isObject } from '../support/json.ts';
import {
  type DataPart,
  dataParts,
  declaredTypeOf,
  isFromUser,
  isProtobufMessage,
  isUnderWay,
  partsOf,
  stateOf,
  type TaskState,
  textOf,
  unwrapEvent,
} from './a2a-shapes.ts';
import { asList, asName, asObject, dataOrText, errorText } from './fields.ts';
import { errorType, newCallId, type WireError, type WireMessage } from './message.ts';
import { resultType } from '../model/route.ts';
import { Cache } from '../support/cache.ts';

/** The failure of a stream that stops short. */
export const NO_FINAL_STATE = 'the stream ended before the task had a final state';

/** The type of a request that nobody has named. */
const UNNAMED = 'message';
/** The type of a request that has no name and no data, which no contract can describe. */
const CHAT = 'chat';
/** The states in which a task gives no result, each with what to say if the agent says nothing. */
const FAILURES: Partial<Record<TaskState, string>> = {
  failed: 'The task failed.',
  rejected: 'The task was rejected.',
  canceled: 'The task was cancelled.',
  'auth-required': 'The task waits for authentication.',
};
/** More text than this is no longer kept for a task, whose end may never come. */
const MAX_TEXT_LENGTH = 2 ** 24;

interface A2aPart extends Pick<DataPart, 'body' | 'declaredType'> {
  /** `request` is the caller's message. The others are places in the callee's answer. */
  place: 'request' | 'message' | 'artifact' | 'status' | 'history';
}

/** The type of every request, or a function that names a part and otherwise returns undefined. */
export type A2aNaming = string | ((part: A2aPart) => string | undefined);

export interface A2aCall {
  /** The type that its results are named after. */
  readonly type: string;
  callId: string;
  /** Its conversation, once the caller or the callee has named it. */
  contextId(): string | undefined;
  /** It only asks after a task. */
  isPoll: boolean;
  /** One for each data part of the caller's message. */
  requests: WireMessage[];
  /** The text of a message that has no data part. */
  textRequest: WireMessage | undefined;
  /**
   * Names a task that began out of sight, by the history in this event. Gives the data parts of its
   * last request, once. `answer` does the naming by itself.
   */
  recall(event: unknown): WireMessage[];
  /** Whether it asks after a task of whose requests nothing is known. */
  isStranger(): boolean;
  /**
   * What is new in the call's result or in one event of its stream, with or without the JSON-RPC
   * envelope. A part that an earlier event or poll of the same task showed is left out.
   */
  answer(event: unknown): (WireMessage | WireError)[];
  /** Gives the text of the answer, once, when `answer` has seen it end without any data part. */
  textResult(): WireMessage | undefined;
  /** Whether the agent has yet to end the task, or to hand it back to the caller. */
  isOpen(): boolean;
  /** Whether it has given a result or a failure. */
  isAnswered(): boolean;
}

/** What has been seen of one task, over all the calls that touch it. */
interface Task {
  type: string;
  callId: string;
  contextId: string | undefined;
  isProtobuf: boolean;
  /** A digest of each data part, by its id. */
  seen: Map<string, string>;
  /** How many parts each artifact has so far, which is where appended ones begin. */
  lengths: Map<string, number>;
  isOpen: boolean;
  isStranger: boolean;
  /** Shared by the calls that ask after it. */
  ending: TaskEnding;
}

/** What it takes to give one line to an answer that has no data part. */
interface TaskEnding {
  /** `untold`: it has ended well, and its text is yet to be given. `told`: it has had a line. */
  state: 'open' | 'untold' | 'told';
  /** The type that a result of text is named after. */
  type: string;
  /** The last state that has had a line of its own, as a failure or a question. */
  toldState?: TaskState;
  /** The text of each artifact, by its id. */
  texts: Map<string, string>;
  /** The text of the last message. */
  said: string;
}

function conclude(ending: TaskEnding): void {
  ending.state = 'told';
  ending.said = '';
  ending.texts.clear();
}

function textResult({ callId, ending }: Task): WireMessage | undefined {
  if (ending.state !== 'untold') return undefined;
  const body = dataOrText([...ending.texts.values()].join('\n') || ending.said);
  conclude(ending);
  return { kind: 'result', type: resultType(ending.type), body, callId };
}

/** The type of what an agent says while it works, and of its questions. */
const progressType = (type: string): string => `${type}.progress`;

/**
 * Finds the data parts in A2A calls. A request's type is the one that `naming` gives, else the
 * `type`, `skillId` or `skill` in the metadata of the part or of its message, else `message`. A data
 * part in an artifact, a direct answer or the last status is a `<type>.result`. One in an earlier
 * status, or only in the history, is a `<type>.progress`.
 */
export class A2aDecoder {
  readonly #naming: A2aNaming | undefined;
  readonly #tasks = new Cache<unknown, Task>();

  constructor(naming?: A2aNaming) {
    this.#naming = naming;
  }

  /** Begins a call from its parameters: `{ message }` to send one, `{ id }` to ask after a task. */
  call(params: unknown): A2aCall {
    const { message: sent, id: taskId } = asObject(params);
    const message = asObject(sent);
    const earlier = this.#tasks.get(taskId ?? message.taskId);
    const callId = (sent === undefined ? earlier?.callId : undefined) ?? newCallId();
    const { requests, type, textType } = this.#read(message, callId, earlier?.type);
    const isProtobuf = sent === undefined ? !!earlier?.isProtobuf : isProtobufMessage(message);
    const isPoll = sent === undefined;
    const isText = !isPoll && requests.length === 0;
    const ending: TaskEnding =
      isPoll && earlier
        ? earlier.ending
        : { state: 'open', type: textType, texts: new Map(), said: '' };
    const task = {
      seen: new Map(),
      lengths: new Map(),
      ...earlier,
      type,
      callId,
      contextId: asName(message.contextId) ?? earlier?.contextId,
      isProtobuf,
      isOpen: true,
      isStranger: isPoll && (earlier?.isStranger ?? true),
      ending,
    };
    return {
      get type() {
        return task.type;
      },
      callId,
      contextId: () => task.contextId,
      isPoll,
      requests,
      // Text that goes on with a task answers the agent's question, and is no request of its type.
      textRequest: isText
        ? {
            kind: 'request',
            type: earlier ? CHAT : textType,
            body: dataOrText(textOf(message)),
            callId,
          }
        : undefined,
      recall: (event) => this.#recall(task, unwrapEvent(event)),
      isStranger: () => task.isStranger,
      answer: (event) => this.#answer(task, event),
      textResult: () => textResult(task),
      isOpen: () => task.isOpen,
      isAnswered: () => ending.state === 'told',
    };
  }

  /** The requests in a caller's message, the type of its call, and that of the call's plain text. */
  #read(
    message: Record<string, unknown>,
    callId: string,
    earlierType = UNNAMED,
  ): { requests: WireMessage[]; type: string; textType: string } {
    const fixed = typeof this.#naming === 'string' ? this.#naming : undefined;
    const usual = fixed ?? declaredTypeOf(message) ?? earlierType;
    const messageId = asName(message.messageId);
    const requests = dataParts(message).map((part): WireMessage => ({
      kind: 'request',
      type: this.#chosenType(part, 'request') ?? fixed ?? part.declaredType ?? usual,
      body: part.body,
      callId,
      ...(messageId && { id: `${messageId}#${part.index}` }),
    }));
    const type = requests[0]?.type ?? usual;
    return { requests, type, textType: requests.length === 0 && type === UNNAMED ? CHAT : type };
  }

  #recall(task: Task, { history }: Record<string, unknown>): WireMessage[] {
    if (!task.isStranger) return [];
    let requests: WireMessage[] = [];
    for (const message of asList(history).map(asObject).filter(isFromUser)) {
      const read = this.#read(message, task.callId, task.type);
      [requests, task.type, task.ending.type] = [read.requests, read.type, read.textType];
      task.isStranger = false;
    }
    return requests;
  }

  #chosenType({ body, declaredType }: DataPart, place: A2aPart['place']): string | undefined {
    if (typeof this.#naming !== 'function') return undefined;
    return this.#naming({ body, declaredType, place });
  }

  #answer(task: Task, received: unknown): (WireMessage | WireError)[] {
    const failure = (text: string, body: unknown): WireError => {
      return { kind: 'error', type: errorType(task.type), callId: task.callId, body, text };
    };
    const { result = received, error } = asObject(received);
    if (isObject(error)) {
      task.isOpen = false;
      return [failure(errorText(error), error)];
    }
    const event = unwrapEvent(result);
    const taskId = asName(event.taskId) ?? asName(event.id);
    if (taskId) this.#tasks.set(taskId, task);
    task.contextId ??= asName(event.contextId);
    this.#recall(task, event);
    task.isProtobuf ||= asList(event.history).map(asObject).some(isProtobufMessage);

    const status = asObject(event.status);
    const statusMessage = asObject(status.message);
    const state = stateOf(status);
    const failed = FAILURES[state];
    const isDirect = partsOf(event).length > 0 || event.messageId !== undefined;
    if (isDirect || status.state !== undefined)
      task.isOpen = !isDirect && (state === 'unknown' || isUnderWay(state));
    // Before the history, which repeats the last status.
    const inStatus = this.#inMessage(task, statusMessage, 'status', state === 'completed');
    const parts = [
      ...this.#inMessage(task, event, 'message', true),
      ...asList(event.history).flatMap((each) =>
        this.#inMessage(task, asObject(each), 'history', false),
      ),
      ...asList(event.artifacts).flatMap((each) => this.#inArtifact(task, asObject(each), false)),
      ...this.#inArtifact(task, asObject(event.artifact), event.append === true),
      ...(failed ? [] : inStatus),
    ];
    const { ending } = task;
    if (parts.some(({ type }) => type === resultType(task.type))) conclude(ending);
    if (ending.state === 'open') {
      ending.said = textOf(isDirect ? event : statusMessage) || ending.said;
      if (isDirect || state === 'completed') ending.state = 'untold';
    }
    if ((!failed && state !== 'input-required') || ending.toldState === state) return parts;
    ending.toldState = state;
    const text = textOf(statusMessage) || (failed ?? '');
    if (!failed) {
      const question = {
        kind: 'result',
        type: progressType(task.type),
        body: text,
        callId: task.callId,
      } as const;
      return dataParts(statusMessage).length > 0 ? parts : [...parts, question];
    }
    // A task goes on once its caller has signed in.
    if (state !== 'auth-required') conclude(ending);
    return [...parts, failure(text, inStatus[0]?.body ?? text)];
  }

  #inMessage(
    task: Task,
    message: Record<string, unknown>,
    place: A2aPart['place'],
    isResult: boolean,
  ): WireMessage[] {
    // A task's history and first status repeat the request. A direct answer counts in any role.
    if (place !== 'message' && isFromUser(message)) return [];
    return this.#unseen(task, dataParts(message), asName(message.messageId), place, isResult);
  }

  #inArtifact(task: Task, artifact: Record<string, unknown>, append: boolean): WireMessage[] {
    const id = asName(artifact.artifactId) ?? '';
    const offset = append ? (task.lengths.get(id) ?? 0) : 0;
    task.lengths.set(id, offset + partsOf(artifact).length);
    const { state, texts } = task.ending;
    const text = state === 'open' ? textOf(artifact) : '';
    const before = append ? (texts.get(id) ?? '') : '';
    if (text && before.length < MAX_TEXT_LENGTH) texts.set(id, before + text);
    const parts = dataParts(artifact, task.isProtobuf).map((part) => ({
      ...part,
      index: offset + part.index,
    }));
    return this.#unseen(task, parts, id, 'artifact', true);
  }

  #unseen(
    task: Task,
    parts: DataPart[],
    holderId = '',
    place: A2aPart['place'],
    isResult: boolean,
  ): WireMessage[] {
    return parts.flatMap((part): WireMessage | [] => {
      const id = `${holderId}#${part.index}`;
      // The content counts too: an artifact can be replaced under its old id.
      const digest = hash('sha1', JSON.stringify(part.body), 'base64');
      // What was progress may come again as the result, but not the other way round.
      const mark = isResult ? digest : `progress ${digest}`;
      if ([digest, mark].includes(task.seen.get(id) ?? '')) return [];
      task.seen.set(id, mark);
      const type =
        this.#chosenType(part, place) ?? (isResult ? resultType : progressType)(task.type);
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
