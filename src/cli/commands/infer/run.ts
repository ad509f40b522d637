import { loadConfig } from '../../../config/load-config.ts';
import { infer, type InferReport } from '../../../authoring/infer/infer.ts';
import { formatRoute } from '../../../model/format.ts';
import { InputError } from '../../../support/input-error.ts';
import { namesIn } from '../../../contracts/pact/read-pacts.ts';
import { type StreamSourceFlags, trafficOf } from '../../nats-options.ts';
import { finish, type JsonFlag, note } from '../../output.ts';
import type { ContractFormat } from '../../../authoring/infer/write-contracts.ts';
import { count, printable } from '../../../support/text.ts';

interface InferFlags extends JsonFlag, StreamSourceFlags {
  format: ContractFormat;
  out?: string;
  force?: boolean;
  open?: boolean;
  config?: string;
}

function render(
  { routes, messages, unreadable }: InferReport,
  files: string[] | undefined,
): string {
  const sections = routes.map((route) => {
    const title = `${formatRoute(route)}  (${count(route.messages, 'message')})`;
    return files ? title : `${title}\n${JSON.stringify(route.schema, null, 2)}\n`;
  });
  const totals = `${count(messages, 'message')} on ${count(routes.length, 'route')}`;
  const skipped = unreadable > 0 ? `; ${count(unreadable, 'line')} could not be read` : '';
  const written = (files ?? []).map((file) => `Wrote ${printable(file)}`);
  return [...sections, ...written, `${totals}${skipped}.`].join('\n');
}

export async function run(paths: string[], flags: InferFlags): Promise<void> {
  const { format, out } = flags;
  const traffic = await trafficOf(paths, flags);
  if (!traffic)
    throw new InputError('Name the recordings: files, folders, - for standard input, or --stream.');
  if (out === undefined && format !== 'json-schema') {
    throw new InputError(`--format ${format} writes files. Say where with --out DIR.`);
  }
  const present = out === undefined ? [] : namesIn(out, { optional: true });
  if (!present) throw new InputError(`${out}: is a file, and --out is a folder`);
  if (present.length > 0 && !flags.force) {
    throw new InputError(
      `${out}: is not empty. Choose another --out, or replace files with --force.`,
    );
  }
  const { replay } = await loadConfig(flags);
  const isPact = format === 'pact';
  // Counts in a pact would change its content, and so void its verifications, at every run.
  const style = { open: isPact || flags.open, counts: !isPact };
  const report = await infer(traffic, { ...style, mapping: replay?.mapping });
  let files: string[] | undefined;
  if (out !== undefined) {
    const { writeContracts } = await import('../../../authoring/infer/write-contracts.ts');
    files = writeContracts(report.routes, format, out);
  }
  if (!flags.json) for (const { message } of report.findings) note(printable(message));
  finish(report.ok ? 'holds' : 'undecided', flags, { ...report, files }, () =>
    render(report, files),
  );
}
