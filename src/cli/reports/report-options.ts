import type { Command } from 'commander';
import { setting } from '../options.ts';

export interface ReportFlags {
  junit?: string;
  markdown?: string;
  github?: boolean;
}

export function withReportOptions(command: Command): Command {
  return command
    .addOption(setting('--junit <file>', 'also write a JUnit XML report'))
    .addOption(setting('--markdown <file>', 'also write a Markdown report'))
    .option('--github', 'also print GitHub annotations (default: in GitHub Actions)')
    .option('--no-github', 'print no GitHub annotations');
}
