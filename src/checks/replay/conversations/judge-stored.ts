// Judges the stored messages, once all lines have been read.

import { emptyStats } from '../../conversation/edges.ts';
import type { ReplayEngine } from '../engine.ts';
import { type TrafficFacts, RecordJudge, statsLearner, type Round } from './record-judge.ts';
import { PartitionReader } from './partitions.ts';
import { FLAG, type StoredTurn, type TaskPlace } from './records.ts';
import { type Block, PARTITIONS } from './spool.ts';
import { type TrafficOverview, mergeOverviews } from './overview.ts';

/** The conversation stats are learnt from the first partitions that hold so many messages. */
const SAMPLE_TURNS = 50_000;

export interface StoredRecords {
  overview: TrafficOverview;
  /** By partition. */
  blocks: Block[][];
}

export interface JudgeRequest {
  facts: TrafficFacts;
  round: Round;
  partitions: Block[][];
  /** The names of the files by their order. Absent where the store knows them. */
  files?: Map<number, string> | undefined;
}

/** A thread that has stored messages. */
export interface JudgingThread {
  takeRecords(): Promise<StoredRecords>;
  judge(request: JudgeRequest): Promise<void>;
}

/** A conversation is counted where its first message is. */
export function countConversation(
  { collector, builder }: ReplayEngine,
  turns: readonly StoredTurn[],
): void {
  const first = turns.find(({ isFiltered }) => !isFiltered);
  if (!first || first.flags & FLAG.foreign) return;
  builder.conversations.seen++;
  if (collector.wasCutOff) builder.conversations.cutOff++;
}

export function judgingThreadOf(
  engine: ReplayEngine,
  reader = new PartitionReader(),
): JudgingThread {
  const { store, collector } = engine;
  return {
    takeRecords: async () => ({ overview: store.overview, blocks: store.spool.take() }),
    async judge({ facts, round, partitions, files }) {
      if (files) store.fileOf = (order) => files.get(order) ?? '';
      // What seems to be missing may be among the messages that were not stored.
      if (facts.overview.isOverfull)
        collector.adjustVerdict = (_, __, verdict) =>
          verdict === 'broken' ? 'pastLimit' : verdict;
      const recordJudge = new RecordJudge(store, facts, collector);
      for (const blocks of partitions) {
        reader.read(blocks, {
          reading: recordJudge,
          onSet(turns) {
            collector.wasCutOff = false;
            recordJudge.judge(round, turns);
            if (round === 'conversations') countConversation(engine, turns);
          },
          onPastLimit: (turn) => recordJudge.pastLimit(round, turn),
        });
        await engine.finishChecks();
      }
    },
  };
}

function partitionsOf(records: readonly StoredRecords[], round: Round): Block[][] {
  const first = round === 'conversations' ? 0 : PARTITIONS;
  return Array.from({ length: PARTITIONS }, (_, at) =>
    records.flatMap(({ blocks }) => blocks[first + at] ?? []),
  ).filter(({ length }) => length > 0);
}

const ROUNDS = ['conversations', 'loose'] as const;

function learnStats(
  { store }: ReplayEngine,
  facts: TrafficFacts,
  records: readonly StoredRecords[],
  reader: PartitionReader,
): void {
  const [recordJudge, learn] = statsLearner(store, facts);
  for (const round of ROUNDS) {
    let sampled = 0;
    for (const blocks of partitionsOf(records, round)) {
      if (sampled >= SAMPLE_TURNS) break;
      reader.read(blocks, {
        reading: recordJudge,
        onSet(turns) {
          sampled += turns.length;
          learn(round, turns);
        },
        onPastLimit() {},
      });
    }
  }
}

/** Afterwards the engines' tallies hold the findings. */
export async function judgeStored(
  engine: ReplayEngine,
  helpers: readonly JudgingThread[] = [],
  { places, files }: { places?: TaskPlace[]; files?: Map<number, string> } = {},
): Promise<void> {
  const reader = new PartitionReader();
  // The helpers come first, so that they have their work before this thread begins its own.
  const threads = [...helpers, judgingThreadOf(engine, reader)];
  const takeRecords = (): Promise<StoredRecords[]> =>
    Promise.all(threads.map((each) => each.takeRecords()));
  const records = await takeRecords();
  const overview = mergeOverviews(records.map((each) => each.overview));
  const facts = { overview, stats: emptyStats(), isWhole: !!engine.job.isWhole, places };
  learnStats(engine, facts, records, reader);
  for (const round of ROUNDS) {
    if (round === 'loose') records.push(...(await takeRecords()));
    const all = partitionsOf(records, round);
    await Promise.all(
      threads.map((thread, at) => {
        const partitions = all.filter((_, number) => number % threads.length === at);
        return thread.judge({ facts, round, partitions, files });
      }),
    );
  }
}
