import { Cache } from '../../../support/cache.ts';
import { emptyStats } from '../../conversation/edges.ts';
import type { Turn } from '../../conversation/turn.ts';
import { BUILT_IN, type Verdict } from '../../conversation/verdicts.ts';
import type { ReplayEngine } from '../engine.ts';
import { type TrafficFacts, RecordJudge, statsLearner, type Round } from './record-judge.ts';
import { forEachRecord } from './partitions.ts';
import { keyAt, StoredTurn } from './records.ts';
import { countConversation } from './judge-stored.ts';
import { PARTITIONS } from './spool.ts';

/** A message is judged so long after it was read, since those before it may come a little later. */
const LAG_MS = 3000;
/** The least that an answer is waited for, where no rule says how long. */
const MIN_WAIT_MS = 5 * 60_000;
/** A conversation that has been silent for this long, and awaits nothing, is over. */
const IDLE_MS = 3_600_000;
const MAX_RECHECK_MS = 30_000;
const MAX_OPEN_BYTES = 96 * 2 ** 20;
const [SET_BYTES, TURN_BYTES] = [300, 350];
const REMEMBERED_KEYS = 200_000;
/** Passing a message on must happen only once, like a verdict, so it gets a number among the checks. */
const PASSED_ON = -1;

/** Messages that belong together, and may get more. */
interface OpenSet {
  round: Round;
  turns: StoredTurn[];
  /** For each turn: when it was read, and the checks that have their verdict. */
  states: Map<Turn, { readAt: number; judgedChecks: number[] }>;
  bytes: number;
  readAt: number;
  /** When it is to be judged next. */
  dueAt: number;
  /** It was closed once and has got more messages, so its earlier ones are forgotten. */
  isResumed: boolean;
}

/** `open`: what is missing may still come. `over`: it will not. `crowded`: there is no room to wait. */
type Stage = 'open' | 'over' | 'crowded';

/** For `--follow`: judges conversations while messages keep coming, and holds only the open ones. */
export class LiveJudge {
  readonly #engine: ReplayEngine;
  readonly #facts: TrafficFacts;
  readonly #idleMs: number;
  /** By key, which is negative for loose messages. Those that were silent for longest come first. */
  readonly #sets = new Map<number, OpenSet>();
  readonly #forgotten = new Cache<number, true>(REMEMBERED_KEYS);
  readonly #reading: RecordJudge;
  #bytes = 0;
  #stored = 0;
  /** The latest time in the traffic, and when it was read. In a silence, time goes on from there. */
  #latest = { time: -Infinity, readAt: 0 };
  /** When a backlog was last being read. Until it is read whole, a missing message may be in it. */
  behindAt = 0;

  constructor(engine: ReplayEngine) {
    const { overview, clauses } = engine.store;
    this.#engine = engine;
    this.#facts = { overview, stats: emptyStats(), isWhole: !!engine.job.isWhole };
    this.#idleMs = Math.max(
      IDLE_MS,
      ...clauses.map(({ within, withinMs }) => (within ? withinMs + MAX_RECHECK_MS : 0)),
    );
    [this.#reading] = statsLearner(engine.store, this.#facts);
  }

  /** Takes the messages that the engine has stored since the last call. */
  absorb(now: number): void {
    const { spool, overview, stored } = this.#engine.store;
    if (overview.end > this.#latest.time) this.#latest = { time: overview.end, readAt: now };
    if (stored === this.#stored) return;
    this.#stored = stored;
    for (const [partition, blocks = []] of spool.take().entries()) {
      forEachRecord(blocks, (bytes, view, at) => {
        const turn = new StoredTurn(bytes, view, at, this.#reading).detach();
        this.#add(partition < PARTITIONS ? keyAt(view, at) : -keyAt(view, at), turn, now);
      });
    }
    spool.close();
    if (this.#bytes <= MAX_OPEN_BYTES) return;
    let excess = this.#bytes - 0.9 * MAX_OPEN_BYTES;
    this.#judge(
      this.#setsWhere(({ bytes }) => (excess -= bytes) + bytes > 0),
      'crowded',
      now,
    );
  }

  /** Gives the verdicts that are due. False if there was nothing to do. */
  tick(now: number): boolean {
    if (now - this.behindAt < LAG_MS) return false;
    const due = this.#setsWhere(({ dueAt }) => dueAt <= now);
    const over = this.#setsWhere(({ readAt }) => now - readAt > this.#idleMs);
    this.#judge(due, 'open', now);
    this.#judge(over, 'over', now);
    return due.length + over.length > 0;
  }

  /** The traffic ends here. */
  finish(now: number): void {
    this.#learn([...this.#sets]);
    this.#latest.readAt = Infinity;
    this.#judge(
      this.#setsWhere(({ round }) => round === 'conversations'),
      'over',
      now,
    );
    this.#judge([...this.#sets], 'over', now);
  }

  #setsWhere(test: (set: OpenSet) => boolean): [number, OpenSet][] {
    const found: [number, OpenSet][] = [];
    for (const entry of this.#sets) if (test(entry[1])) found.push(entry);
    return found;
  }

  #add(key: number, turn: StoredTurn, now: number): void {
    const set: OpenSet = this.#sets.get(key) ?? {
      round: key > 0 ? 'conversations' : 'loose',
      turns: [],
      states: new Map(),
      bytes: 0,
      readAt: 0,
      dueAt: Infinity,
      isResumed: !!this.#forgotten.get(key),
    };
    if (set.readAt !== now) this.#sets.delete(key);
    this.#sets.set(key, set);
    const bytes = (set.turns.push(turn) === 1 ? SET_BYTES : 0) + TURN_BYTES + turn.end - turn.start;
    set.states.set(turn, { readAt: now, judgedChecks: [] });
    set.bytes += bytes;
    this.#bytes += bytes;
    set.readAt = now;
    set.dueAt = Math.min(set.dueAt, now + LAG_MS);
  }

  #learn(sets: readonly [number, OpenSet][]): void {
    const [, learn] = statsLearner(this.#engine.store, this.#facts);
    for (const [, { round, turns }] of sets) learn(round, turns);
  }

  #judge(sets: readonly [number, OpenSet][], stage: Stage, now: number): void {
    if (sets.length === 0) return;
    const { store, collector } = this.#engine;
    const passed: StoredTurn[] = [];
    this.#learn(sets);
    const recordJudge = new RecordJudge(store, this.#facts, {
      give: (...verdict) => collector.give(...verdict),
      takeReply: (...reply) => collector.takeReply(...reply),
      passOn: (turn) =>
        collector.adjustVerdict?.(turn, PASSED_ON, 'holds') && passed.push(turn as StoredTurn),
      noteWait() {},
    });
    const { time, readAt } = this.#latest;
    if (readAt !== Infinity) {
      recordJudge.edges.extent.end = time + (now - readAt) - LAG_MS;
      recordJudge.edges.minWaitMs = MIN_WAIT_MS;
    }
    for (const [key, set] of sets) {
      set.dueAt = Infinity;
      collector.wasCutOff = false;
      collector.adjustVerdict = (turn, check, verdict) =>
        this.#adjustVerdict(set, stage, now, turn, check, verdict);
      recordJudge.judge(set.round, set.turns);
      if (stage === 'open') continue;
      if (set.round === 'conversations' && !set.isResumed)
        countConversation(this.#engine, set.turns);
      this.#sets.delete(key);
      this.#forgotten.set(key, true);
      this.#bytes -= set.bytes;
    }
    for (const turn of passed) this.#add(-turn.call, turn, now);
  }

  /** Lets each verdict through once, when nothing that is likely to come can change it. */
  #adjustVerdict(
    set: OpenSet,
    stage: Stage,
    now: number,
    turn: Turn,
    check: number,
    verdict: Verdict,
  ): Verdict | undefined {
    const { readAt, judgedChecks } = set.states.get(turn)!;
    if (judgedChecks.includes(check)) return undefined;
    const isPastLag = now - Math.max(readAt, this.behindAt) >= LAG_MS;
    // A reply is not held back for a call that lies before the start.
    if (stage === 'open' && (!isPastLag || (verdict === 'cutOff' && check !== BUILT_IN.paired))) {
      const wait = isPastLag ? Math.min((now - readAt) / 4, MAX_RECHECK_MS) : 0;
      set.dueAt = Math.min(set.dueAt, now + wait);
      return undefined;
    }
    judgedChecks.push(check);
    if (verdict === 'holds' || verdict === 'incomplete') return verdict;
    if (
      this.#facts.overview.isOverfull ||
      (stage === 'crowded' && (!isPastLag || verdict === 'cutOff'))
    )
      return 'pastLimit';
    return set.isResumed && verdict === 'broken' ? 'cutOff' : verdict;
  }
}
