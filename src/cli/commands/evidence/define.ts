import type { Command } from 'commander';

export function defineEvidence(_program: Command): void {}
