import { requestOf, resultType, type Route } from '../../../model/route.ts';
import { groupBy } from '../../../support/lists.ts';
import { digestOf, hashText } from '../../conversation/hash.ts';
import { Ledger } from '../../conversation/ledger.ts';
import { kindOf } from '../../conversation/kind.ts';
import { isBlanked, keyOf } from '../../conversation/turn.ts';
import { checkOf } from '../../conversation/verdicts.ts';
import { contractedRoutes } from '../contracted.ts';
import type { ReplayJob } from '../job.ts';
import { type RouteCheck, rulesOf } from '../route-checks.ts';
import { fieldReader } from '../scan/fields.ts';
import { routeSideOf } from '../tally/rows.ts';
import {
  DEMAND_SHIFT,
  FLAG,
  type Header,
  HEADER_BYTES,
  type NotedKind,
  type NotedTurn,
  type Span,
  writeRecord,
} from './records.ts';
import type { LineToNote } from './lines.ts';
import { PARTITIONS, Spool } from './spool.ts';
import { emptySurvey, MAX_KINDS } from './survey.ts';
import { type Demand, demandsOf } from '../../../contracts/conversation-rules.ts';

/** One thread's notes of the messages that can only be judged together with others. */
export class Notebook {
  readonly demands: readonly Demand[];
  readonly spool = new Spool();
  readonly survey = emptySurvey();
  readonly ledger: Ledger;
  /** Gives the name of a file by its order. */
  fileOf: (order: number) => string = () => '';
  /** How many messages it has noted. */
  noted = 0;
  /** The time of the line that was read last. */
  lastTime = NaN;
  readonly #job: ReplayJob;
  readonly #checksOf: (route: Route) => RouteCheck[];
  readonly #kinds = new Map<string, NotedKind>();
  readonly #acrossConversations: readonly Demand[];
  readonly #keepsAllBodies: boolean;
  readonly #contractedReplies: Map<string | undefined, { type: string }[]>;

  constructor(job: ReplayJob, checksOf: (route: Route) => RouteCheck[]) {
    this.#job = job;
    this.#checksOf = checksOf;
    this.demands = demandsOf(job.conversations ?? []);
    this.ledger = new Ledger({ values: job.values, fileOf: (order) => this.fileOf(order) });
    this.survey.isSampled = !!job.isSampled;
    this.#acrossConversations = this.demands.filter(({ isByConversation }) => !isByConversation);
    this.#keepsAllBodies = !!job.values || this.demands.some(({ kind }) => kind === 'grounded');
    this.#contractedReplies = groupBy(contractedRoutes(job), (route) => requestOf(route)?.type);
  }

  /** Undefined past the limit of routes. */
  admitKind(route: Route, side: string): NotedKind | undefined {
    const isRoom = this.#kinds.size < MAX_KINDS || this.#kinds.has(routeSideOf(route, side));
    this.survey.isOverfull ||= !isRoom;
    return isRoom ? this.kindOf(route, side) : undefined;
  }

  kindOf(route: Route, side: string): NotedKind {
    const key = routeSideOf(route, side);
    const known = this.#kinds.get(key);
    if (known) return known;
    const kind = kindOf(this.demands, route, side);
    const own = kind.isReply ? rulesOf(this.#checksOf(route)) : [];
    const needsRequest = own.some(({ readsRequest }) => readsRequest);
    const requested = kind.isReply ? [] : this.#placesReadByReplies(route);
    const places = [
      ...kind.places,
      ...requested,
      ...(needsRequest ? own.flatMap((rules) => rules.places.self) : []),
    ];
    const keepsBody = this.#keepsAllBodies || needsRequest || places.length > 0;
    const noted = { ...kind, routeSide: key, keepsBody, readFields: fieldReader(places) };
    this.#kinds.set(key, noted);
    this.survey.routes.set(kind.id, { route: kind.route, side });
    return noted;
  }

  note(kind: NotedKind, line: LineToNote): void {
    const { survey } = this;
    const { time, flags, conversation, call } = line;
    this.lastTime = time;
    if (time < survey.start) survey.start = time;
    if (time > survey.end) survey.end = time;
    const isLinked = conversation !== 0 || call !== 0 || (flags & FLAG.deferred) !== 0;
    const isKeyed = this.#acrossConversations.length > 0 && kind.places.length > 0;
    if (conversation === 0) {
      for (const demand of kind.demands)
        if (demand.isByConversation) this.#countIncomplete(kind, line, demand);
    }
    if (!isLinked && !isKeyed) return;

    const hasDigest = !kind.isReply && (call !== 0 || !kind.isFromUser) && !line.isBlank;
    const body = hasDigest || kind.keepsBody ? line.body() : undefined;
    line.digest = hasDigest && body ? digestOf(body.view, body.start, body.end) : 0;
    if (isLinked) {
      if (call !== 0 && kind.isReply) survey.hasReplies = true;
      if (call !== 0 && conversation === 0) survey.loosePairs.add(kind.pairId);
      // A reply with no id is a set of its own.
      const key = conversation || call || 1 + line.line + line.order * 2 ** 20;
      this.#write(
        conversation ? 0 : PARTITIONS,
        key,
        kind,
        line,
        kind.keepsBody ? body : undefined,
      );
    }
    if (isKeyed) this.#noteKeys(kind, line, this.#job.values ? body : undefined);
  }

  /** Notes it again, by its callId. */
  passOn(turn: NotedTurn): void {
    const { kind, call, time, order, line, conversation, digest, marks } = turn;
    const header = {
      flags: turn.flags | FLAG.placed,
      call,
      time,
      order,
      line,
      conversation,
      digest,
      marks,
    };
    this.#write(PARTITIONS, call, kind, header, turn);
  }

  #placesReadByReplies({ from, to, type }: Route): string[] {
    const contracted = this.#contractedReplies.get(type) ?? [];
    return [...new Set([resultType(type), ...contracted.map((reply) => reply.type)])]
      .flatMap((reply) => rulesOf(this.#checksOf({ from: to, to: from, type: reply })))
      .flatMap(({ places }) => places.request);
  }

  #countIncomplete(kind: NotedKind, { flags, time }: Header, demand: Demand): void {
    if ((flags & (FLAG.filtered | FLAG.foreign)) === 0)
      this.ledger.count(kind, checkOf(demand), 'incomplete', time);
  }

  #noteKeys(kind: NotedKind, line: LineToNote, body: Span | undefined): void {
    const flags = line.flags & ~FLAG.deferred;
    let fields: unknown;
    for (const demand of this.#acrossConversations) {
      const { index } = demand;
      if (!kind.isEach[index] && !kind.isPartner[index]) continue;
      const key = isBlanked(demand, line.marks)
        ? undefined
        : keyOf(demand, (fields ??= line.fields(kind)));
      line.flags = flags | ((index + 1) << DEMAND_SHIFT);
      // The demand is part of the key, since two may go by the same values.
      if (key !== undefined)
        this.#write(PARTITIONS, 1 + index + Math.floor(hashText(key) / 2), kind, line, body);
      else if (kind.isEach[index]) this.#countIncomplete(kind, line, demand);
    }
  }

  #write(
    firstPartition: number,
    key: number,
    kind: NotedKind,
    header: Header,
    body: Span | undefined,
  ): void {
    const marks = header.marks && Buffer.from(JSON.stringify(header.marks));
    const size = HEADER_BYTES + (body ? body.end - body.start : 0) + (marks ? marks.length : 0);
    const block = this.spool.roomIn(firstPartition + (key & (PARTITIONS - 1)), size);
    writeRecord(block, size, key, kind, header, body, marks);
    this.noted++;
  }
}
