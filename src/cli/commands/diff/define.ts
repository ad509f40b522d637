import type { Command } from 'commander';

export function defineDiff(_program: Command): void {}
