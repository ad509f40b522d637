import { asName, asObject } from '../../protocols/fields.ts';
import { canonicalHash } from '../../support/canonical.ts';
import type { ChatCall, ChatItem } from './chat.ts';
import { findDefinition } from './definitions.ts';
import { type CallHeader, type MessageWriter, UNNAMED_CALLER } from './message-writer.ts';
import { byStart, type OpenTrace, sortByStart, subagentOf } from './open-trace.ts';
import { type PairedCall, pairCalls } from './pair-calls.ts';
import type { Payload } from './payloads.ts';
import { historyOf, type SeenCall, type Step } from './step.ts';

const TRANSFER = /^(?:transfer|handoff)_(?:back_)?to_(.+)$/s;

/** Frameworks make a tool's name from an agent's, each in its own way. */
const simplified = (name: string): string => name.toLowerCase().replaceAll(/[^\p{L}\d]/gu, '');

const hashOf = ({ sent }: SeenCall | ChatCall): string => canonicalHash(sent?.body ?? null);

const isDuring = (inner: Step, outer: Step): boolean =>
  (inner.start ?? 0) > (outer.start ?? Infinity) && (inner.end ?? Infinity) <= (outer.end ?? 0);

/** Turns one trace into messages, in the order of time. */
export class Settlement {
  readonly #trace: OpenTrace;
  readonly #writer: MessageWriter;
  readonly #steps: Step[];
  readonly #conversationId: string;
  readonly #agents: Step[] = [];
  readonly #tools: Step[] = [];
  readonly #offers: Step[] = [];
  readonly #runs: SeenCall[] = [];
  readonly #requests: SeenCall[];
  /** The steps with a history that has not been searched for replies. */
  readonly #unsearched: Step[] = [];
  readonly #writes: { start: number | undefined; write: () => void }[] = [];
  /** The agent that each tool ran, where it is an agent called as a tool. */
  #callees: Map<Step, string> | undefined;
  #replies: Map<string | undefined, () => Payload> | undefined;

  constructor(trace: OpenTrace, writer: MessageWriter) {
    this.#trace = trace;
    this.#writer = writer;
    this.#steps = sortByStart([...trace.steps.values()]);
    this.#conversationId =
      this.#steps.find((step) => step.conversationId)?.conversationId ?? trace.id;
    const [ofModels, ofAgents]: [SeenCall[], SeenCall[]] = [[], []];
    for (const step of this.#steps) {
      if (step.kind === 'agent' && step.agent) this.#agents.push(step);
      if (step.offered) this.#offers.push(step);
      if (step.history) this.#unsearched.push(step);
      if (step.run) {
        this.#tools.push(step);
        this.#runs.push(step.run);
      }
      for (const call of step.requests ?? [])
        (step.kind === 'model' ? ofModels : ofAgents).push(call);
    }
    // An agent's span repeats what its models wrote, often changed or with earlier conversations.
    this.#requests = ofModels.length > 0 ? ofModels : ofAgents;
  }

  /** Gives the ids of the calls that it wrote. */
  write(): string[] {
    const paired = pairCalls(this.#trace, this.#requests, this.#runs);
    this.#findCallees();
    this.#addTurns();
    const calls = this.#addHandoffs(paired);
    const ids = [];
    for (const call of calls) {
      const id = call.request?.id ?? call.run?.id;
      // The tool's span may have been settled before the model's came.
      if (!call.run && this.#trace.settled?.has(id ?? '')) continue;
      this.#addCall(call);
      if (id) ids.push(id);
    }
    for (const { write } of sortByStart(this.#writes)) write();
    return ids;
  }

  #at(start: number | undefined, write: () => void): void {
    this.#writes.push({ start, write });
  }

  #callerOf(step: Step): string {
    return this.#trace.agentOf(step) ?? step.service ?? UNNAMED_CALLER;
  }

  #findCallees(): void {
    if (this.#tools.length === 0) return;
    for (const step of this.#agents) {
      const { agent = '' } = step;
      const above = this.#trace
        .lineOf(step)
        .slice(1)
        .find((each) => each.run ?? (each.kind === 'agent' && each.agent));
      // An agent that is called as a tool is not always a child of the tool's span.
      const tool =
        above ??
        this.#tools.find(
          (each) =>
            isDuring(step, each) && simplified(each.run?.name ?? '').includes(simplified(agent)),
        );
      if (tool?.run && !this.#callees?.has(tool) && agent !== this.#trace.agentOf(tool))
        (this.#callees ??= new Map()).set(tool, agent);
    }
  }

  /** A turn of the user's is what ends the first prompt of a run. What a tool tells a model is not one. */
  #addTurns(): void {
    const runs = new Set<Step | undefined>();
    let previous: string | undefined;
    for (const step of this.#steps) {
      if (!step.history) continue;
      const line = this.#trace.lineOf(step);
      const run = line.findLast(({ kind, isNode }) => kind === 'agent' && !isNode);
      if (runs.has(run) || line.some(({ kind }) => kind === 'tool')) continue;
      if (runs.size > 0 && this.#tools.some((tool) => isDuring(step, tool))) continue;
      const chat = historyOf(step);
      const last = chat.at(-1);
      if (!last || (step.kind === 'agent' && last.kind !== 'user')) continue;
      runs.add(run);
      this.#answerEarlierTraces(chat, step);
      if (last.kind !== 'user' || last.text === previous) continue;
      previous = last.text;
      this.#at(run?.start ?? step.start, () =>
        this.#writer.userTurn(this.#callerOf(step), this.#conversationId, last.text, step.start),
      );
    }
  }

  /** Where only the model is traced, each of its turns is a trace, and a result is in the next one. */
  #answerEarlierTraces(chat: ChatItem[], { start }: Step): void {
    let waiting: Set<string | undefined> | undefined;
    for (const item of chat) {
      if (item.kind === 'call' && this.#wasRequestedEarlier(item))
        (waiting ??= new Set()).add(item.id);
      if (item.kind !== 'reply' || !waiting?.has(item.id)) continue;
      const header = this.#writer.claim(item.id);
      if (header) this.#writer.answer(header, item.read(), start);
    }
  }

  #replyTo(id: string | undefined): Payload | undefined {
    if (id === undefined) return undefined;
    this.#replies ??= new Map();
    // The latest history repeats the others, so it is mostly the only one that is parsed.
    for (let step; !this.#replies.has(id) && (step = this.#unsearched.pop());) {
      for (const item of historyOf(step).toReversed())
        if (item.kind === 'reply' && !this.#replies.has(item.id))
          this.#replies.set(item.id, item.read);
    }
    return this.#replies.get(id)?.();
  }

  /** Gives the calls that are no handoffs. One that was asked for and did not happen is no message. */
  #addHandoffs(paired: PairedCall[]): PairedCall[] {
    const transfers = paired.filter(({ run, request }) => TRANSFER.test((run ?? request).name));
    const spans = this.#steps.filter(({ handoff }) => handoff);
    if (transfers.length + spans.length === 0) return paired;
    const calls = new Set(paired);
    for (const step of spans) {
      const { from = this.#callerOf(step), to = '' } = step.handoff ?? {};
      const call = transfers.find(
        (each) =>
          calls.has(each) && simplified(targetOf(each.run ?? each.request)) === simplified(to),
      );
      if (call) calls.delete(call);
      this.#addHandoff(step, from, to, call?.request ?? call?.run);
    }
    for (const call of transfers.filter((each) => calls.has(each))) {
      const seen = call.run ?? call.request;
      const target = targetOf(seen);
      const to =
        this.#agentCalled(target) ??
        (seen.name.endsWith('_to_agent') && target !== 'agent' ? target : undefined);
      const isUnmet = !call.run && spans.length > 0;
      if (to === undefined && !isUnmet) continue;
      calls.delete(call);
      if (to !== undefined && !isUnmet)
        this.#addHandoff(seen.step, this.#callerOf(seen.step), to, call.request ?? seen);
    }
    return [...calls];
  }

  #agentCalled(name: string): string | undefined {
    const wanted = simplified(name);
    return this.#steps
      .map((step) => step.agent ?? (step.isNode ? step.name : undefined))
      .find((agent) => agent !== undefined && simplified(agent) === wanted);
  }

  #addHandoff(step: Step, from: string, to: string, call: SeenCall | undefined): void {
    const type = call?.name ?? `transfer_to_${to.replaceAll(/[^\p{L}\d]/gu, '_')}`;
    const header = {
      from,
      to,
      type,
      callId: call?.id ?? step.id,
      conversationId: this.#conversationId,
    };
    this.#writer.counts.handoffs++;
    this.#at(step.start, () =>
      this.#writer.send(
        header,
        call?.sent ?? { body: {}, isUnknown: true },
        step.start,
        call?.definition,
      ),
    );
  }

  #addCall({ request, run }: PairedCall): void {
    const writer = this.#writer;
    const { step, name } = run ?? request;
    const id = request?.id ?? run?.id;
    const isWhole = request?.sent && !request.sent.isUnknown;
    const sent = isWhole ? request.sent : (run?.sent ?? request?.sent);
    let result = run?.result ?? (run?.failure === undefined ? this.#replyTo(id) : undefined);
    // A span without payloads leaves no message, not even of its failure.
    if (run?.failure !== undefined && (result ?? sent))
      result = { body: run.failure, ...result, isError: true };
    // The model's span may have been settled before the tool's came, or be in another trace.
    const earlier = !request && this.#wasRequestedEarlier(run) ? writer.claim(id) : undefined;
    const header: CallHeader = earlier ?? {
      from: this.#callerOf(step),
      to: subagentOf(step) ?? this.#callees?.get(step) ?? name,
      type: name,
      callId: id ?? (run ? step.id : `${step.id}-${step.requests?.indexOf(request)}`),
      conversationId: this.#conversationId,
    };
    const [start, end] = [run ? step.start : (step.end ?? step.start), step.end];
    if (!earlier) {
      writer.counts.toolCalls++;
      if (!sent && !result) writer.counts.withoutPayload++;
      if (sent)
        this.#at(start, () =>
          writer.send(
            header,
            sent,
            start,
            request?.definition ?? run?.definition ?? this.#offeredBefore(step, name),
          ),
        );
    }
    if (result) this.#at(end ?? start, () => writer.answer(header, result, end));
    else if (!run && id !== undefined)
      writer.unanswered.set(id, { ...header, sentHash: hashOf(request) });
  }

  /** The definition of a tool whose request is not in the trace, or came without one. */
  #offeredBefore(step: Step, name: string): unknown {
    const agent = this.#trace.agentOf(step);
    const offer = this.#offers.findLast(
      (each) => byStart(each, step) <= 0 && this.#trace.agentOf(each) === agent,
    );
    return findDefinition(offer?.offered, name);
  }

  /** Ids such as `call_1` recur, so another conversation's request must have the same arguments too. */
  #wasRequestedEarlier(run: SeenCall | ChatCall | undefined): boolean {
    const waiting = run?.id === undefined ? undefined : this.#writer.unanswered.get(run.id);
    if (!waiting || waiting.type !== run?.name) return false;
    return waiting.conversationId === this.#conversationId || waiting.sentHash === hashOf(run);
  }
}

/** The agent that a transfer names: in its arguments for ADK and Strands, else in the tool's name. */
const targetOf = ({ name, sent }: SeenCall): string =>
  asName(asObject(sent?.body).agent_name) ?? TRANSFER.exec(name)?.[1] ?? '';
