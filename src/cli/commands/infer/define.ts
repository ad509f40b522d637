import type { Command } from 'commander';

export function defineInfer(_program: Command): void {}
