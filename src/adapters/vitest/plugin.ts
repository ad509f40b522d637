import { relative } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Plugin } from 'vitest/config';
import type { Reporter, TestModule, Vitest } from 'vitest/node';
import { pactFolder } from '../../checks/expect/receiver.ts';
import { messageOf } from '../../support/input-error.ts';
import { obtain } from '../../support/lists.ts';
import type { Receipt } from '../../contracts/pact/write/save-pact.ts';
import {
  dropStaleAfterRun,
  type FileOutcome,
  refuseDisagreement,
  SHARED_KEY,
} from './file-outcome.ts';
import { runSendersLast, type Turns } from './senders-last.ts';
import { printable } from '../../support/text.ts';
import { requirePeer } from '../../support/peers.ts';
import { TEST_FILE } from './run-journal.ts';

function outcomeOf(module: TestModule): FileOutcome {
  const tasks = [...module.children.allSuites(), ...module.children.allTests()];
  return {
    file: module.moduleId,
    isComplete: tasks.every((task) => {
      const state = task.type === 'test' ? task.result().state : task.state();
      return state === 'passed' || task.options.mode === 'todo';
    }),
    receipts: (module.meta() as Record<string, Receipt[] | undefined>)[SHARED_KEY] ?? [],
  };
}

async function ranEverything(vitest: Vitest, modules: readonly TestModule[]): Promise<boolean> {
  const { shard, changed, related, project, tagsFilter } = vitest.config;
  const isNarrowed = [project, tagsFilter, related].some((list) => list && list.length > 0);
  const pattern = vitest.getGlobalTestNamePattern?.() ?? vitest.config.testNamePattern;
  if (shard || changed || isNarrowed || pattern) return false;
  const hasOnly = modules.some((module) =>
    [...module.children.allTests()].some(({ options }) => options.mode === 'only'),
  );
  const ran = new Set(modules.map(({ moduleId }) => moduleId));
  return (
    !hasOnly && (await vitest.globTestSpecifications()).every(({ moduleId }) => ran.has(moduleId))
  );
}

function createReporter(vitest: Vitest): Reporter {
  return {
    async onTestRunEnd(modules, unhandledErrors, reason) {
      try {
        const outcomes = modules.map(outcomeOf);
        refuseDisagreement(outcomes);
        const isGreen = reason === 'passed' && unhandledErrors.length === 0 && modules.length > 0;
        if (!isGreen || !(await ranEverything(vitest, modules))) return;
        const folders = await Promise.all(
          vitest.projects.map(({ config }) =>
            pactFolder({ pacts: config.env?.AGENT_PACT_PACTS || undefined }),
          ),
        );
        for (const { file, key } of dropStaleAfterRun(vitest.config.root, outcomes, folders)) {
          vitest.logger.warn(printable(`agent-pact: dropped ${key} from ${relative('', file)}`));
        }
      } catch (error) {
        vitest.logger.error(`agent-pact: ${printable(messageOf(error))}`);
        process.exitCode = 1;
      }
    },
  };
}

/** A worker of vitest 3 gives up on the code of a module after a minute. */
const LONGEST_WAIT_MS = 30_000;

/** One for a whole run, however many of its projects have the plugin. */
const turnsByRun = new WeakMap<Vitest['config'], Turns>();

/**
 * Verifies senders after their receivers' tests. After a green, unfiltered, unsharded run, it drops
 * the interactions that no test records any more.
 */
export function agentPact(): Plugin {
  let turns: Turns | undefined;
  const waits = new Map<string, Promise<void>>();

  /** Gives the code with which a worker asks again, if the turn has not come in time. */
  async function askAgain(turn: Promise<void>): Promise<string> {
    if (!(await Promise.race([turn, setTimeout(LONGEST_WAIT_MS, true, { ref: false })]))) return '';
    const id = `virtual:agent-pact-turn-${waits.size}`;
    waits.set(id, turn);
    return `import '${id}';`;
  }

  return {
    name: 'agent-pact',
    configureVitest({ vitest, project, experimental_defineCacheKeyGenerator: defineCacheKey }) {
      project.provide(SHARED_KEY as never, true as never);
      // A file that came from vitest's cache would not pass through `transform`.
      defineCacheKey?.(({ id }) => (turns?.verifies(id) ? false : undefined));
      turns = obtain(turnsByRun, vitest.config, () => {
        const made = runSendersLast(vitest);
        vitest.config.reporters.push(made.reporter, createReporter(vitest));
        return made;
      });
    },
    // A worker waits for the code of its test file, and no timeout of a test runs yet.
    async transform(code, id) {
      // An older vitest never calls `configureVitest`.
      if (TEST_FILE.test(id)) requirePeer(turns, 'The agent-pact plugin', 'vitest 3.1 or later');
      const wait = turns?.verifies(id) && (await askAgain(turns.awaitTurn(id)));
      return wait ? { code: wait + code, map: null } : undefined;
    },
    resolveId: (id) => (waits.has(id) ? id : undefined),
    load: (id) => (waits.has(id) ? askAgain(waits.get(id) as Promise<void>) : undefined),
  };
}
