import type { Command } from 'commander';
import { withStreamSource } from '../../nats-options.ts';
import {
  configOption,
  positiveInteger,
  repeated,
  runOf,
  setting,
  withReportOptions,
} from '../../options.ts';

const EXAMPLES = `
Examples:
  agent-pact evidence openapi.yaml --probe 'GET /pets/1' --out tools
  agent-pact evidence openapi.yaml traffic --out tools
  agent-pact evidence openapi.yaml --out tools --check`;

export function defineEvidence(program: Command): void {
  const command = program
    .command('evidence')
    .description('hold an API document against real calls, and make tools of what they confirm')
    .argument('<document>', 'OpenAPI 3.0 or 3.1, or a seed; JSON or YAML')
    .argument('[recordings...]', 'JSON Lines files, plain or gzip; folders; - for standard input')
    .option('--probe <call>', "a call to make, such as 'GET /pets/1' (repeatable)", repeated)
    .option('--probes <file>', 'a file that lists calls to make')
    .option('--base-url <url>', "where to send probes (default: the document's first server)")
    .option('--auth <scheme=variable>', 'the variable with a credential (repeatable)', repeated)
    .option('--allow-method <method>', 'also send this unsafe method (repeatable)', repeated)
    .option('--timeout <seconds>', 'for each probe (default: 10)', positiveInteger)
    .option('--to <agent>', 'count only the recorded calls to this agent')
    .addOption(setting('--pacts <dir>', 'pacts that name recorded routes (default: pacts)'))
    .option('--only <operation>', 'keep only this operation (repeatable)', repeated)
    .option('--warn <rule>', "make this rule's errors warnings (repeatable)", repeated)
    .option('--out <dir>', 'write the reference, the evidence and the tools there')
    .option('--check', 'make no call: fail unless the tools in --out hold for this document')
    .addOption(configOption());
  withStreamSource(withReportOptions(command))
    .addHelpText('after', EXAMPLES)
    .action(runOf(() => import('./run.ts')));
}
