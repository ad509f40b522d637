import type { Command } from 'commander';

export function defineProve(_program: Command): void {}
