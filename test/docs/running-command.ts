import { startProgram } from '../support/recording.ts';
import type { readersProject } from './page.ts';

/** Starts a page's command that runs until it is stopped. */
export const startCommand = ({ folder, env }: ReturnType<typeof readersProject>, command: string) =>
  startProgram('sh', ['-c', `exec ${command}`], folder, env);
