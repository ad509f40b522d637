import type { Reporter, TestProject, TestSequencer, TestSpecification, Vitest } from 'vitest/node';
import { type Roles, rolesOf } from './file-roles.ts';

/** A worker that crashes never ends its file. A sender waits no longer than this for a sign of life. */
const LONGEST_SILENCE_MS = 60_000;

type File = Pick<TestSpecification, 'project' | 'moduleId'>;
type FileRoles = Roles & { file: TestSpecification };

const idOf = ({ project, moduleId }: File): string => JSON.stringify([project.name, moduleId]);

/** vitest runs such groups one after another, so a file must not wait for one of another group. */
const groupOf = ({ config }: TestProject): string =>
  JSON.stringify([config.sequence.groupOrder, config.maxWorkers === 1 && config.isolate]);

/** Files that verify come last, each after those that expect something of its senders. */
function inOrder(entries: readonly FileRoles[]): FileRoles[] {
  const ordered = entries.filter(({ verifies }) => !verifies);
  const both = entries.filter(({ verifies, records }) => verifies && records);
  const placed = new Set<FileRoles>();
  function place(entry: FileRoles): void {
    if (placed.has(entry)) return;
    placed.add(entry);
    for (const other of both) {
      if (other.expectsOf.some((name) => entry.senders.includes(name))) place(other);
    }
    ordered.push(entry);
  }
  both.forEach(place);
  return [...ordered, ...entries.filter(({ verifies, records }) => verifies && !records)];
}

export interface Turns {
  reporter: Reporter;
  /** Whether this is a file of the run that verifies a sender. */
  verifies(moduleId: string): boolean;
  /**
   * For a file that verifies a sender, waits until the files before it have recorded their pacts.
   * vitest starts files in order, so those already have their workers.
   */
  awaitTurn(moduleId: string): Promise<void>;
}

/** Changes the order of vitest's files. */
export function runSendersLast(vitest: Vitest): Turns {
  /** False while vitest only lists tests, when no file ever ends. */
  let isRunning = false;
  const unfinished = new Map<string, FileRoles>();
  const senderFiles = new Set<string>();
  const waiting = new Set<() => void>();
  const wakeAll = (): void => waiting.forEach((wake) => wake());

  const { sequence } = vitest.config;
  const Configured = sequence.sequencer;
  sequence.sequencer = class implements TestSequencer {
    readonly #configured = new Configured(vitest);

    async shard(files: TestSpecification[]): Promise<TestSpecification[]> {
      return this.#configured.shard(files);
    }

    async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
      const sorted = await this.#configured.sort(files);
      const entries = inOrder(sorted.map((file) => ({ file, ...rolesOf(file.moduleId) })));
      // vitest 3 sorts the files of each pool apart.
      for (const entry of entries) {
        unfinished.set(idOf(entry.file), entry);
        senderFiles[entry.verifies ? 'add' : 'delete'](entry.file.moduleId);
      }
      return entries.map(({ file }) => file);
    }
  };

  function mustWait(moduleId: string): boolean {
    if (!isRunning || !senderFiles.has(moduleId)) return false;
    const entries = [...unfinished.values()];
    const own = entries.find(({ file }) => file.moduleId === moduleId);
    if (!own) return false;
    // A file that does not verify may record through a helper.
    return entries
      .slice(0, entries.indexOf(own))
      .some(
        ({ file, verifies, records }) =>
          (records || !verifies) && groupOf(file.project) === groupOf(own.file.project),
      );
  }

  /** Says whether the run has moved on. */
  function nextSignOfLife(): Promise<boolean> {
    return new Promise((resolve) => {
      function wake(isAlive = true): void {
        clearTimeout(timer);
        waiting.delete(wake);
        resolve(isAlive);
      }
      const timer = setTimeout(wake, LONGEST_SILENCE_MS, false);
      waiting.add(wake);
    });
  }

  function stop(): void {
    isRunning = false;
    wakeAll();
  }

  return {
    verifies: (moduleId) => senderFiles.has(moduleId),
    async awaitTurn(moduleId) {
      while (mustWait(moduleId) && (await nextSignOfLife()));
    },
    reporter: {
      onTestRunStart() {
        isRunning = true;
        unfinished.clear();
        vitest.onCancel(stop);
      },
      onTestCaseResult: wakeAll,
      onTestModuleEnd(module) {
        unfinished.delete(idOf(module));
        wakeAll();
      },
      onTestRunEnd: stop,
    },
  };
}
