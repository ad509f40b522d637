import { Cache } from '../../../support/cache.ts';
import { noHabits } from '../../conversation/edges.ts';
import type { Turn } from '../../conversation/turn.ts';
import { BUILT_IN, type Verdict } from '../../conversation/verdicts.ts';
import type { ReplayEngine } from '../engine.ts';
import { type Briefing, Hearing, rehearsal, type Round } from './hearing.ts';
import { forEachRecord } from './partitions.ts';
import { keyAt, NotedTurn } from './records.ts';
import { countConversation } from './settle.ts';
import { PARTITIONS } from './spool.ts';

/** A message is judged so long after it was read, since those before it may come a little later. */
const LAG_MS = 3000;
/** The least that an answer is waited for, where no rule says how long. */
const PATIENCE_MS = 5 * 60_000;
/** A conversation that has been silent for this long, and awaits nothing, is over. */
const IDLE_MS = 3_600_000;
const MAX_RECHECK_MS = 30_000;
const MAX_OPEN_BYTES = 96 * 2 ** 20;
const [SET_BYTES, TURN_BYTES] = [300, 350];
const REMEMBERED_KEYS = 200_000;
/** Stands among the checks for passing a message on, which is done once too. */
const PASSED_ON = -1;

/** Messages that belong together, and may get more. */
interface OpenSet {
  round: Round;
  turns: NotedTurn[];
  /** For each turn: when it was read, and the checks that have their verdict. */
  states: Map<Turn, { readAt: number; settled: number[] }>;
  bytes: number;
  readAt: number;
  /** When it is to be judged next. */
  dueAt: number;
  /** Its beginning has been forgotten. */
  isResumed: boolean;
}

/** `open`: what is missing may still come. `over`: it will not. `crowded`: there is no room to wait. */
type Stage = 'open' | 'over' | 'crowded';

/** Judges conversations while their messages keep coming, and holds only those that are open. */
export class Follower {
  readonly #engine: ReplayEngine;
  readonly #briefing: Briefing;
  readonly #idleMs: number;
  /** By key, which is negative for loose messages. Those that were silent for longest come first. */
  readonly #sets = new Map<number, OpenSet>();
  readonly #forgotten = new Cache<number, true>(REMEMBERED_KEYS);
  readonly #kinds: Hearing;
  #bytes = 0;
  #noted = 0;
  /** The latest time in the traffic, and when it was read. In a silence, time goes on from there. */
  #latest = { time: -Infinity, readAt: 0 };
  /** The last moment at which old lines were being read, so that others of their time may be unread. */
  behindAt = 0;

  constructor(engine: ReplayEngine) {
    const { survey, demands } = engine.notebook;
    this.#engine = engine;
    this.#briefing = { survey, habits: noHabits(), isWhole: !!engine.job.isWhole };
    this.#idleMs = Math.max(
      IDLE_MS,
      ...demands.map(({ within, withinMs }) => (within ? withinMs + MAX_RECHECK_MS : 0)),
    );
    [this.#kinds] = rehearsal(engine.notebook, this.#briefing);
  }

  /** Takes what the engine has noted. */
  absorb(now: number): void {
    const { spool, survey, noted } = this.#engine.notebook;
    if (survey.end > this.#latest.time) this.#latest = { time: survey.end, readAt: now };
    if (noted === this.#noted) return;
    this.#noted = noted;
    for (const [partition, blocks = []] of spool.take().entries()) {
      forEachRecord(blocks, (bytes, view, at) => {
        const turn = new NotedTurn(bytes, view, at, this.#kinds).detach();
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

  #add(key: number, turn: NotedTurn, now: number): void {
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
    set.states.set(turn, { readAt: now, settled: [] });
    set.bytes += bytes;
    this.#bytes += bytes;
    set.readAt = now;
    set.dueAt = Math.min(set.dueAt, now + LAG_MS);
  }

  #learn(sets: readonly [number, OpenSet][]): void {
    const [, learn] = rehearsal(this.#engine.notebook, this.#briefing);
    for (const [, { round, turns }] of sets) learn(round, turns);
  }

  #judge(sets: readonly [number, OpenSet][], stage: Stage, now: number): void {
    if (sets.length === 0) return;
    const { notebook, clerk } = this.#engine;
    const passed: NotedTurn[] = [];
    this.#learn(sets);
    const hearing = new Hearing(notebook, this.#briefing, {
      give: (...verdict) => clerk.give(...verdict),
      takeReply: (...reply) => clerk.takeReply(...reply),
      passOn: (turn) => clerk.screen?.(turn, PASSED_ON, 'holds') && passed.push(turn as NotedTurn),
      noteWait() {},
    });
    const { time, readAt } = this.#latest;
    if (readAt !== Infinity) {
      hearing.edges.extent.end = time + (now - readAt) - LAG_MS;
      hearing.edges.patience = PATIENCE_MS;
    }
    for (const [key, set] of sets) {
      set.dueAt = Infinity;
      clerk.wasCutOff = false;
      clerk.screen = (turn, check, verdict) => this.#screen(set, stage, now, turn, check, verdict);
      hearing.judge(set.round, set.turns);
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
  #screen(
    set: OpenSet,
    stage: Stage,
    now: number,
    turn: Turn,
    check: number,
    verdict: Verdict,
  ): Verdict | undefined {
    const { readAt, settled } = set.states.get(turn)!;
    if (settled.includes(check)) return undefined;
    const isRipe = now - Math.max(readAt, this.behindAt) >= LAG_MS;
    // A reply is not held back for a call that lies before the start.
    if (stage === 'open' && (!isRipe || (verdict === 'cutOff' && check !== BUILT_IN.paired))) {
      const wait = isRipe ? Math.min((now - readAt) / 4, MAX_RECHECK_MS) : 0;
      set.dueAt = Math.min(set.dueAt, now + wait);
      return undefined;
    }
    settled.push(check);
    if (verdict === 'holds' || verdict === 'incomplete') return verdict;
    if (
      this.#briefing.survey.isOverfull ||
      (stage === 'crowded' && (!isRipe || verdict === 'cutOff'))
    )
      return 'pastLimit';
    return set.isResumed && verdict === 'broken' ? 'cutOff' : verdict;
  }
}
