import { loadConfig } from '../../../config/load-config.ts';
import { infer, type InferReport } from '../../../authoring/infer/infer.ts';
import { formatRoute } from '../../../model/format.ts';
import { InputError } from '../../../support/input-error.ts';
import { isObject } from '../../../support/json.ts';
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
  rules?: boolean;
  config?: string;
}

/** In YAML's flow style, with quotes only where a name needs them. */
function inYaml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inYaml).join(', ')}]`;
  if (isObject(value)) {
    return `{ ${Object.entries(value)
      .map(([key, each]) => `${key}: ${inYaml(each)}`)
      .join(', ')} }`;
  }
  const isPlain =
    typeof value === 'string' && /^(?!(true|false|null)$)[a-z/][\w./*-]*$/i.test(value);
  return isPlain ? value : JSON.stringify(value);
}

function render(
  { routes, conversations = [], messages, unreadable }: InferReport,
  files: string[] | undefined,
): string {
  const sections = routes.map((route) => {
    const title = `${formatRoute(route)}  (${count(route.messages, 'message')})`;
    const rules = (route.rules ?? []).map((rule, index) =>
      printable(`  rule: ${rule}  (${count(route.support?.[index] ?? 0, 'message')})`),
    );
    const lines = files
      ? [title, ...rules]
      : [title, JSON.stringify(route.schema, null, 2), ...rules, ''];
    return lines.join('\n');
  });
  const proposed = conversations.map(({ rule, support }) =>
    printable(`  - ${inYaml(rule)} # ${count(support, 'message')}`),
  );
  if (proposed.length > 0)
    sections.push('# For agent-pact.yaml', 'conversations:', ...proposed, '');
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
  const report = await infer(traffic, {
    ...style,
    rules: flags.rules,
    mapping: replay?.mapping,
    names: replay?.names,
  });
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
