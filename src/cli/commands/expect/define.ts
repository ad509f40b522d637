import type { Command } from 'commander';

export function defineExpect(_program: Command): void {}
