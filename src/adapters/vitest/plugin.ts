import { relative } from 'node:path';
import type { Plugin } from 'vitest/config';
import type { Reporter, TestModule, Vitest } from 'vitest/node';
import type { Receipt } from '../../expect/ledger.ts';
import { pactFolder } from '../../expect/receiver.ts';
import { printable } from '../../finding/format.ts';
import { messageOf } from '../../finding/input-error.ts';
import {
  dropStaleAfterRun,
  type FileOutcome,
  refuseDisagreement,
  SHARED_KEY,
} from './file-outcome.ts';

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
  if (shard || changed || isNarrowed || vitest.getGlobalTestNamePattern()) return false;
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

const reported = new WeakSet<Vitest['config']>();

/** Drops the interactions that no test records any more, after a green, unfiltered, unsharded run. */
export function agentPact(): Plugin {
  return {
    name: 'agent-pact',
    configureVitest({ vitest, project }) {
      project.provide(SHARED_KEY as never, true as never);
      if (reported.has(vitest.config)) return;
      reported.add(vitest.config);
      vitest.config.reporters.push(createReporter(vitest));
    },
  };
}
