import { loadConfig } from '../../../config/load-config.ts';
import { fromFileName, stemOf } from '../../../support/files/file-name.ts';
import { formatFindings } from '../../../model/format.ts';
import { InputError } from '../../../support/input-error.ts';
import type { ViewSources } from '../../../authoring/generate/catalogue.ts';
import { generateDocs } from '../../../authoring/generate/docs/generate-docs.ts';
import { writeViews } from '../../../authoring/generate/write-views.ts';
import { generateZod } from '../../../authoring/generate/zod/generate-zod.ts';
import { readSchemaFile } from '../../../contracts/pact/published-files.ts';
import { loadContracts } from '../../contract-source.ts';
import { type ContractFlags, type ReportFlags } from '../../options.ts';
import { schemaFilesAt } from '../../../contracts/pact/schema-files.ts';
import { count, printable } from '../../../support/text.ts';
import { finishCheck } from '../../reports/finish-check.ts';

export interface GenerateFlags extends ContractFlags, ReportFlags {
  out: string;
  check?: boolean;
  name?: string;
}

async function readSources(paths: string[], flags: GenerateFlags): Promise<ViewSources> {
  if (paths.length === 0) {
    const { pacts, schemas, origin } = await loadContracts(flags, await loadConfig(flags));
    if (pacts.length + schemas.length > 0) return { pacts, published: schemas };
    throw new InputError(`${origin}: has no pacts, and there are no published schemas either`);
  }
  const files = schemaFilesAt(paths);
  if (files.length === 0) throw new InputError(`${paths.join(', ')}: holds no *.schema.json`);
  const schemas = files.map(async (file) => ({
    type: fromFileName(stemOf(file)),
    ...(await readSchemaFile(file)),
  }));
  return { schemas: await Promise.all(schemas) };
}

export async function run(
  view: 'docs' | 'zod',
  paths: string[],
  flags: GenerateFlags,
): Promise<void> {
  const sources = await readSources(paths, flags);
  const views =
    view === 'docs' ? generateDocs(sources) : generateZod(sources, { name: flags.name });
  const result = writeViews(flags.out, views, { check: flags.check });
  const state = !result.ok ? 'is stale' : flags.check ? 'is up to date' : 'is written';
  const summary = printable(`${flags.out} ${state}: ${count(result.files.length, 'file')}.`);
  const outcome = result.ok ? 'holds' : 'broken';
  const results = [{ name: flags.out, outcome, findings: result.findings }] as const;
  finishCheck(flags, { title: `generate ${view}`, outcome, summary, results }, result, () =>
    [formatFindings(result.findings), summary].filter(Boolean).join('\n'),
  );
}
