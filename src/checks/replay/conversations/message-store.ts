import { requestOf, resultType, type Route } from '../../../model/route.ts';
import { groupBy } from '../../../support/lists.ts';
import { addBlankPartner } from '../../conversation/blank-partners.ts';
import { digestOf, hashText } from '../../conversation/hash.ts';
import { VerdictCounter } from '../../conversation/verdict-counter.ts';
import { traitsOf } from '../../conversation/route-traits.ts';
import { isBlanked, keyOf } from '../../conversation/turn.ts';
import { checkOf } from '../../conversation/verdicts.ts';
import { contractedRoutes } from '../contracted.ts';
import type { ReplayJob } from '../job.ts';
import { type RouteCheck, rulesOf } from '../route-checks.ts';
import { fieldReader } from '../scan/fields.ts';
import { routeSideOf } from '../tally/rows.ts';
import {
  CLAUSE_SHIFT,
  DIGEST_OF_BODY,
  FLAG,
  type Header,
  HEADER_BYTES,
  type StoredTraits,
  type StoredTurn,
  type Span,
  writeRecord,
} from './records.ts';
import type { LineToStore } from './lines.ts';
import { PARTITIONS, Spool } from './spool.ts';
import { emptyOverview, MAX_ROUTE_SIDES } from './overview.ts';
import { type RuleClause, clausesOf } from '../../../contracts/conversation-rules.ts';

/** Keeps those of one thread's messages that can only be judged together with others. */
export class MessageStore {
  readonly clauses: readonly RuleClause[];
  readonly spool = new Spool();
  readonly overview = emptyOverview();
  readonly counter: VerdictCounter;
  /** Gives the name of a file by its order. */
  fileOf: (order: number) => string = () => '';
  /** How many messages it has stored. */
  stored = 0;
  /** The time of the line that was read last. */
  lastTime = NaN;
  readonly #job: ReplayJob;
  readonly #checksOf: (route: Route) => RouteCheck[];
  readonly #traitsByRoute = new Map<string, StoredTraits>();
  readonly #acrossConversations: readonly RuleClause[];
  readonly #keepsAllBodies: boolean;
  readonly #contractedReplies: Map<string | undefined, { type: string }[]>;

  constructor(job: ReplayJob, checksOf: (route: Route) => RouteCheck[]) {
    this.#job = job;
    this.#checksOf = checksOf;
    this.clauses = clausesOf(job.conversations ?? []);
    this.counter = new VerdictCounter({
      values: job.values,
      fileOf: (order) => this.fileOf(order),
    });
    this.overview.isSampled = !!job.isSampled;
    this.#acrossConversations = this.clauses.filter(({ isByConversation }) => !isByConversation);
    this.#keepsAllBodies =
      !!job.values || this.clauses.some(({ keyword }) => keyword === 'grounded');
    this.#contractedReplies = groupBy(contractedRoutes(job), (route) => requestOf(route)?.type);
  }

  /** Undefined past the limit of routes. */
  admitRoute(route: Route, side: string): StoredTraits | undefined {
    const isRoom =
      this.#traitsByRoute.size < MAX_ROUTE_SIDES ||
      this.#traitsByRoute.has(routeSideOf(route, side));
    this.overview.isOverfull ||= !isRoom;
    return isRoom ? this.traitsOf(route, side) : undefined;
  }

  traitsOf(route: Route, side: string): StoredTraits {
    const key = routeSideOf(route, side);
    const known = this.#traitsByRoute.get(key);
    if (known) return known;
    const traits = traitsOf(this.clauses, route, side);
    const own = traits.isReply ? rulesOf(this.#checksOf(route)) : [];
    const needsRequest = own.some(({ readsRequest }) => readsRequest);
    const requested = traits.isReply ? [] : this.#placesReadByReplies(route);
    const places = [
      ...traits.places,
      ...requested,
      ...(needsRequest ? own.flatMap((rules) => rules.places.self) : []),
    ];
    const keepsBody = this.#keepsAllBodies || needsRequest || places.length > 0;
    const isOwnPartner = this.#acrossConversations.some(
      ({ index }) => traits.isEach[index] && traits.isPartner[index],
    );
    const withBody = {
      ...traits,
      routeSide: key,
      keepsBody,
      defersDigest: keepsBody && !isOwnPartner,
      readFields: fieldReader(places),
    };
    this.#traitsByRoute.set(key, withBody);
    this.overview.routes.set(traits.id, { route: traits.route, side });
    return withBody;
  }

  add(traits: StoredTraits, line: LineToStore): void {
    const { overview } = this;
    const { time, flags, conversation, call } = line;
    this.lastTime = time;
    if (time < overview.start) overview.start = time;
    if (time > overview.end) overview.end = time;
    const isLinked = conversation !== 0 || call !== 0 || (flags & FLAG.deferred) !== 0;
    const isKeyed = this.#acrossConversations.length > 0 && traits.places.length > 0;
    if (conversation === 0) {
      for (const clause of traits.clauses)
        if (clause.isByConversation) this.#countIncomplete(traits, line, clause);
    }
    if (!isLinked && !isKeyed) return;

    const hasDigest = !traits.isReply && (call !== 0 || !traits.isFromUser) && !line.isBlank;
    const body = hasDigest || traits.keepsBody ? line.body() : undefined;
    if (!hasDigest || !body) line.digest = 0;
    else if (traits.defersDigest) line.digest = DIGEST_OF_BODY;
    else line.digest = digestOf(body.view, body.start, body.end);
    if (isLinked) {
      if (call !== 0 && traits.isReply) overview.hasReplies = true;
      if (call !== 0 && conversation === 0) overview.loosePairs.add(traits.pairId);
      // A reply with no id is a set of its own.
      const key = conversation || call || 1 + line.line + line.order * 2 ** 20;
      this.#write(
        conversation ? 0 : PARTITIONS,
        key,
        traits,
        line,
        traits.keepsBody ? body : undefined,
      );
    }
    if (isKeyed) this.#storeByKeys(traits, line, this.#job.values ? body : undefined);
  }

  /** Stores it again, under its callId, for the `loose` round. */
  passOn(turn: StoredTurn): void {
    const { traits, call, time, order, line, conversation, digest, marks } = turn;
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
    this.#write(PARTITIONS, call, traits, header, turn);
  }

  #placesReadByReplies({ from, to, type }: Route): string[] {
    const contracted = this.#contractedReplies.get(type) ?? [];
    return [...new Set([resultType(type), ...contracted.map((reply) => reply.type)])]
      .flatMap((reply) => rulesOf(this.#checksOf({ from: to, to: from, type: reply })))
      .flatMap(({ places }) => places.request);
  }

  #countIncomplete(traits: StoredTraits, { flags, time }: Header, clause: RuleClause): void {
    if ((flags & (FLAG.filtered | FLAG.foreign)) === 0)
      this.counter.count(traits, checkOf(clause), 'incomplete', time);
  }

  #storeByKeys(traits: StoredTraits, line: LineToStore, body: Span | undefined): void {
    const flags = line.flags & ~FLAG.deferred;
    let fields: unknown;
    for (const clause of this.#acrossConversations) {
      const { index } = clause;
      if (!traits.isEach[index] && !traits.isPartner[index]) continue;
      const isBlank = isBlanked(clause, line.marks);
      if (isBlank && traits.isPartner[index])
        addBlankPartner(this.overview.blankPartners, index, line.time);
      const key = isBlank ? undefined : keyOf(clause, (fields ??= line.fields(traits)));
      line.flags = flags | ((index + 1) << CLAUSE_SHIFT);
      // The clause is part of the key, since two may go by the same values.
      if (key !== undefined)
        this.#write(PARTITIONS, 1 + index + Math.floor(hashText(key) / 2), traits, line, body);
      else if (traits.isEach[index]) this.#countIncomplete(traits, line, clause);
    }
  }

  #write(
    firstPartition: number,
    key: number,
    traits: StoredTraits,
    header: Header,
    body: Span | undefined,
  ): void {
    const marks = header.marks && Buffer.from(JSON.stringify(header.marks));
    const size = HEADER_BYTES + (body ? body.end - body.start : 0) + (marks ? marks.length : 0);
    const block = this.spool.roomIn(firstPartition + (key & (PARTITIONS - 1)), size);
    writeRecord(block, size, key, traits, header, body, marks);
    this.stored++;
  }
}
