import type { Command } from 'commander';

export function defineReplay(_program: Command): void {}
