import type { Command } from 'commander';

export function defineBroker(_program: Command): void {}
