import { type FSWatcher, watch } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

/** Learns from the system which files are written to, even if they are removed a moment later. */
export class WriteWatcher {
  /** Null for a folder that cannot be watched. */
  readonly #watchers = new Map<string, FSWatcher | null>();
  readonly #written = new Set<string>();

  watchFolderOf(file: string): void {
    const folder = dirname(resolve(file));
    if (this.#watchers.has(folder)) return;
    const giveUp = (): void => void this.#watchers.set(folder, null);
    try {
      const watcher = watch(folder, (event, name) => {
        if (event === 'change' && name) this.#written.add(join(folder, name));
      });
      this.#watchers.set(folder, watcher.on('error', giveUp));
    } catch {
      giveUp();
    }
  }

  /** Since the last `reset`. In a folder that cannot be watched, any file may have been. */
  mayBeWritten(file: string): boolean {
    const path = resolve(file);
    return this.#written.has(path) || this.#watchers.get(dirname(path)) === null;
  }

  reset(): void {
    this.#written.clear();
  }

  close(): void {
    for (const watcher of this.#watchers.values()) watcher?.close();
  }
}
