import type { Command } from 'commander';

export function defineLint(_program: Command): void {}
