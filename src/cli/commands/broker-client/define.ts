import type { Command } from 'commander';

export function defineBrokerClient(_program: Command): void {}
