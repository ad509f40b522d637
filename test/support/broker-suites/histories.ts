import { expect, onTestFinished, test, vi } from 'vitest';
import type { TestBroker } from '../broker.ts';
import { folderWith } from '../folder.ts';
import { playHistory } from '../histories/play.ts';
import { teamsAt } from '../histories/teams.ts';

const MAX_FAULTS = 4;
const { HISTORIES = '50', FIRST_SEED = '1' } = process.env;

/** For a long run: `HISTORIES=20000 npx vitest run histories`. */
export function historyScenarios(start: () => Promise<TestBroker>) {
  test(
    'says yes to nothing that a real receiver rejects, and in the end to all that is sound',
    { timeout: 0 },
    async () => {
      const teams = teamsAt((await start()).url, folderWith());
      vi.useFakeTimers({ toFake: ['Date'] });
      const reports = [process.stdout, process.stderr].map(
        (stream) => [stream, stream.write.bind(stream)] as const,
      );
      for (const [stream] of reports) stream.write = () => true;
      onTestFinished(() => {
        vi.useRealTimers();
        for (const [stream, write] of reports) stream.write = write;
      });

      const tally: Record<string, number> = {};
      const faults: string[] = [];
      for (let played = 0; played < Number(HISTORIES) && faults.length < MAX_FAULTS; played++) {
        await playHistory(teams, Number(FIRST_SEED) + played, tally).catch((error) =>
          faults.push(error.message),
        );
      }
      if (process.env.HISTORIES) console.info(tally);
      if (faults.length > 0) throw new Error(faults.join('\n\n'));
      // The histories must be varied enough to show something.
      expect(Object.keys(tally)).toEqual(
        expect.arrayContaining([
          'yes',
          'sound',
          'no with an objection',
          'unknown with an objection',
          'followed verify',
          'followed verify-receiver',
          'followed replay',
        ]),
      );
    },
  );
}
