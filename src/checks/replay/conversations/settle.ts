// Judges what was noted, once all lines have been read.

import { noHabits } from '../../conversation/edges.ts';
import type { ReplayEngine } from '../engine.ts';
import { type Briefing, Hearing, rehearsal, type Round } from './hearing.ts';
import { PartitionReader } from './partitions.ts';
import { FLAG, type NotedTurn, type TaskPlace } from './records.ts';
import { type Block, PARTITIONS } from './spool.ts';
import { type Survey, uniteSurveys } from './survey.ts';

/** The habits are learnt from the first partitions that hold so many messages. */
const SAMPLE_TURNS = 50_000;

export interface Notes {
  survey: Survey;
  /** By partition. */
  blocks: Block[][];
}

export interface Sitting {
  briefing: Briefing;
  round: Round;
  partitions: Block[][];
  /** Their names by their order. Absent where the notebook knows them. */
  files?: Map<number, string> | undefined;
}

/** A thread that has noted messages. */
export interface Settler {
  takeNotes(): Promise<Notes>;
  sit(sitting: Sitting): Promise<void>;
}

/** A conversation is counted where its first message is. */
export function countConversation(
  { clerk, builder }: ReplayEngine,
  turns: readonly NotedTurn[],
): void {
  const first = turns.find(({ isFiltered }) => !isFiltered);
  if (!first || first.flags & FLAG.foreign) return;
  builder.conversations.seen++;
  if (clerk.wasCutOff) builder.conversations.cutOff++;
}

export function settlerOf(engine: ReplayEngine, reader = new PartitionReader()): Settler {
  const { notebook, clerk } = engine;
  return {
    takeNotes: async () => ({ survey: notebook.survey, blocks: notebook.spool.take() }),
    async sit({ briefing, round, partitions, files }) {
      if (files) notebook.fileOf = (order) => files.get(order) ?? '';
      // What seems to be missing may be among the messages that were not noted.
      if (briefing.survey.isOverfull)
        clerk.screen = (_, __, verdict) => (verdict === 'broken' ? 'pastLimit' : verdict);
      const hearing = new Hearing(notebook, briefing, clerk);
      for (const blocks of partitions) {
        reader.read(blocks, {
          reading: hearing,
          onSet(turns) {
            clerk.wasCutOff = false;
            hearing.judge(round, turns);
            if (round === 'conversations') countConversation(engine, turns);
          },
          onPastLimit: (turn) => hearing.pastLimit(round, turn),
        });
        await engine.finishChecks();
      }
    },
  };
}

function partitionsOf(notes: readonly Notes[], round: Round): Block[][] {
  const first = round === 'conversations' ? 0 : PARTITIONS;
  return Array.from({ length: PARTITIONS }, (_, at) =>
    notes.flatMap(({ blocks }) => blocks[first + at] ?? []),
  ).filter(({ length }) => length > 0);
}

const ROUNDS = ['conversations', 'loose'] as const;

function learnHabits(
  { notebook }: ReplayEngine,
  briefing: Briefing,
  notes: readonly Notes[],
  reader: PartitionReader,
): void {
  const [hearing, learn] = rehearsal(notebook, briefing);
  for (const round of ROUNDS) {
    let sampled = 0;
    for (const blocks of partitionsOf(notes, round)) {
      if (sampled >= SAMPLE_TURNS) break;
      reader.read(blocks, {
        reading: hearing,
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
export async function settle(
  engine: ReplayEngine,
  helpers: readonly Settler[] = [],
  { places, files }: { places?: TaskPlace[]; files?: Map<number, string> } = {},
): Promise<void> {
  const reader = new PartitionReader();
  // The helpers come first, so that they have their work before this thread begins its own.
  const settlers = [...helpers, settlerOf(engine, reader)];
  const takeNotes = (): Promise<Notes[]> => Promise.all(settlers.map((each) => each.takeNotes()));
  const notes = await takeNotes();
  const survey = uniteSurveys(notes.map((each) => each.survey));
  const briefing = { survey, habits: noHabits(), isWhole: !!engine.job.isWhole, places };
  learnHabits(engine, briefing, notes, reader);
  for (const round of ROUNDS) {
    if (round === 'loose') notes.push(...(await takeNotes()));
    const all = partitionsOf(notes, round);
    await Promise.all(
      settlers.map((settler, at) => {
        const partitions = all.filter((_, number) => number % settlers.length === at);
        return settler.sit({ briefing, round, partitions, files });
      }),
    );
  }
}
