import { relative } from 'node:path';

const FRAME = /^\s+at (?:async )?(?:.*? \()?(?:file:\/\/)?(.+):(\d+):\d+\)?$/gm;

/** The user's own files and lines in an error's stack, as they read in any copy of the project. */
export function callSite({ stack = '' }: Error): string {
  return [...stack.matchAll(FRAME)]
    .filter(([, file = '']) => !/node_modules|^node:/.test(file))
    .map(([, file = '', line]) => `${relative('', file)}:${line}`)
    .join();
}
