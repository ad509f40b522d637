import { andThen, type Eventually } from '../../support/eventually.ts';
import type { Contract, Message } from '../../contracts/types.ts';
import { resultType } from '../../model/route.ts';
import { InputError, messageOf } from '../../support/input-error.ts';
import { checkerOf } from '../../schema/checker.ts';
import { declaredFields, reachableNodes } from '../../schema/nodes.ts';
import { lastKeyOf } from '../../support/pointer.ts';
import { hasUnsendablePart, unwrapEvent } from '../../protocols/a2a-shapes.ts';
import { type A2aCall, A2aDecoder, type A2aNaming } from '../../protocols/a2a.ts';
import { asList, asObject } from '../../protocols/fields.ts';
import { type Parties, routeOf, type WireLine } from '../../protocols/message.ts';
import {
  Adapter,
  type AdapterOptions,
  type CheckOptions,
  type End,
  type Stop,
} from '../adapter.ts';
import { warnOfUnpaired } from '../../contracts/unpaired.ts';

export interface A2aGuardOptions<Client = string> extends AdapterOptions {
  /** The caller's name in routes. The default is `a2a-client`. */
  client?: Client;
  /** The callee's name in routes. The default is that on its card at a client, and else `a2a-server`. */
  server?: string;
  /** The type of every request, or a function that names a part and otherwise returns undefined. */
  type?: A2aNaming;
}

const UNSENDABLE =
  "The A2A SDK would send a part written as { data } without its data. Write it as { content: { $case: 'data', value } }, or build it with Part.fromJSON.";

/** Whether any object in a contract's message has a field of this name. */
const declaresField = ({ message }: Contract, name: string): boolean =>
  declaredFields(reachableNodes(checkerOf(message.accepted()).root)).includes(name);

/**
 * A2A does not say which skill a message is for, so it is held to the contract that it is nearest to.
 * A contract that the caller has `named` wins, unless the message is a misspelt one of another.
 */
function nearestType(
  contracts: readonly Contract[],
  body: unknown,
  named?: Contract,
): string | undefined {
  if (contracts.length < 2) return contracts[0]?.type;
  const ranked = contracts.map((contract) => {
    const findings = checkerOf(contract.message.accepted()).check(body);
    // A look-alike shows which contract was meant, and must not slip by under a laxer one.
    const isMisspelt =
      findings.length > 0 &&
      findings.every(
        ({ code, path }) =>
          code === 'lookalike-field' && !(named && declaresField(named, lastKeyOf(path))),
      );
    const distance = isMisspelt ? -2 : contract === named ? -1 : findings.length;
    return { type: contract.type, distance };
  });
  return ranked.reduce((best, each) => (each.distance < best.distance ? each : best)).type;
}

function namingOf(adapter: Adapter<A2aGuardOptions<unknown>>, end: End): A2aNaming {
  const { type } = adapter.options;
  if (typeof type === 'string') return type;
  const contracts = Object.values(adapter.options.contracts ?? []);
  return (part) => {
    const chosen = type?.(part);
    if (chosen !== undefined || part.place !== 'request') return chosen;
    const { declaredType, body } = part;
    if (!declaredType) return nearestType(contracts, body);
    const { input } = adapter.signature(declaredType);
    const named = contracts.find(({ message, type: own }) =>
      input ? message === input : own === declaredType,
    );
    // A client writes the metadata itself. A server must not let its caller opt out of being checked.
    return end === 'client' ? named?.type : nearestType(contracts, body, named);
  };
}

/** Finds, checks and records the data parts that pass one end of A2A calls. */
export class A2aParts {
  readonly #end: End;
  readonly #adapter: Adapter<A2aGuardOptions<unknown>>;
  readonly #naming: A2aNaming;
  readonly #decoder: A2aDecoder;
  readonly #expected = new Map<string, Message>();

  constructor(end: End, options: A2aGuardOptions<unknown>) {
    const method = end === 'client' ? 'guardInterceptor' : 'guardExecutor';
    this.#adapter = new Adapter(method, options, ['client', 'server', 'type']);
    const { type } = options;
    const contracts = Object.values(options.contracts ?? []);
    for (const { message, response } of contracts) {
      for (const each of response ? [message, response] : [message])
        this.#expected.set(each.type, each);
    }
    if (typeof type === 'string' && contracts.length > 0 && !this.#expected.has(type)) {
      throw new InputError(`${method} has no contract of the type ${type}.`);
    }
    this.#end = end;
    this.#naming = namingOf(this.#adapter, end);
    this.#decoder = new A2aDecoder(this.#naming);
  }

  call(params: unknown): A2aCall {
    return this.#decoder.call(params);
  }

  /** Stops a request or an event whose data would pass the check here, and then never be sent. */
  refuseUnsendable(outgoing: unknown): void {
    const subject = unwrapEvent(outgoing);
    const { artifact, artifacts, status } = subject;
    const holders = [subject, artifact, ...asList(artifacts), asObject(status).message];
    if (!holders.some(hasUnsendablePart)) return;
    if (this.#adapter.options.mode !== 'report') throw new InputError(UNSENDABLE);
    process.emitWarning(`agent-pact: ${UNSENDABLE}`);
  }

  /** Checks all the parts, so that each is recorded, and gives the first violation. */
  #checkAll(
    call: A2aCall,
    parts: readonly WireLine[],
    parties: Parties,
    record = true,
  ): Eventually<Stop> {
    let first: Eventually<Stop>;
    for (const part of parts) {
      const expected = part.kind === 'error' ? undefined : this.#expected.get(part.type);
      const reply = this.#replyTo(part, parts);
      const next = (): Eventually<Stop> =>
        this.#check(call, part, parties, expected, { record, reply });
      first = andThen<Stop, Stop>(first, (earlier) => andThen(next(), (stop) => earlier ?? stop));
    }
    return first;
  }

  /** Of several requests of one type in a message, nothing says which a result belongs to. */
  #replyTo({ kind, type }: WireLine, parts: readonly WireLine[]): Message | undefined {
    const isSole = kind === 'request' && parts.filter((each) => each.type === type).length === 1;
    return isSole ? this.#expected.get(resultType(type)) : undefined;
  }

  /** Checks the data parts of the caller's message. One that has only text is recorded, and not checked. */
  checkRequest(call: A2aCall, parties: Parties): Eventually<Stop> {
    if (call.textRequest) void this.#check(call, call.textRequest, parties);
    return this.#checkAll(call, call.requests, parties);
  }

  /** Checks what is new in an answer. One that ends with only text is recorded, and not checked. */
  checkAnswer(call: A2aCall, event: unknown, parties: Parties): Eventually<Stop> {
    const recalled = call.recall(event);
    // Whoever sent these has checked and recorded them. The rules of the result read them.
    for (const part of recalled) {
      const reply = this.#replyTo(part, recalled);
      void this.#check(call, part, parties, undefined, { record: false, reply });
    }
    const parts = call.answer(event);
    const isUnnamed = ({ type }: WireLine): boolean =>
      type === resultType(call.type) && !this.#expected.has(type);
    if (call.isStranger() && this.#expected.size > 0 && parts.some(isUnnamed))
      warnOfUnpaired('the result of an A2A task');
    const stop = this.#checkAll(call, parts, parties);
    const text = call.textResult();
    if (text) void this.#check(call, text, parties);
    return stop;
  }

  /** Records that a call ended with an error which no event of its task tells of. */
  recordFailure(call: A2aCall, error: unknown, parties: Parties): void {
    const { type, callId } = call;
    const place = { ...parties, end: this.#end, callId, conversationId: call.contextId() };
    this.#adapter.call({ type }, place).failure(messageOf(error));
  }

  /** Checks the parts of an answer that were seen before as well, and records none. */
  recheck(call: A2aCall, event: unknown, parties: Parties): Eventually<Stop> {
    const afresh = new A2aDecoder(this.#naming).call({
      message: { metadata: { type: call.type } },
    });
    return this.#checkAll(call, afresh.answer(event), parties, false);
  }

  #check(
    call: A2aCall,
    line: WireLine,
    parties: Parties,
    expected?: Message,
    how?: Pick<CheckOptions, 'record' | 'reply'>,
  ): Eventually<Stop> {
    const { kind, body, id } = line;
    const options = { id, callId: call.callId, conversationId: call.contextId(), ...how };
    const side = (kind === 'request') === (this.#end === 'client') ? 'sender' : 'receiver';
    return this.#adapter.check(routeOf(line, parties), side, expected, body, options);
  }
}
