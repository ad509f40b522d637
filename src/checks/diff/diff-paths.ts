import { join, resolve, sep } from 'node:path';
import { InputError, within } from '../../support/input-error.ts';
import { kindOfDocument, readWholeDocument } from '../../contracts/pact/document-kind.ts';
import { namesIn } from '../../contracts/pact/read-pacts.ts';
import { checkDiffOptions, diffDocuments, diffSubjects } from './diff.ts';
import { subjectsOf } from './subjects.ts';
import type { Diff, DiffOptions, OwnerRole, DiffSubject } from './types.ts';

const DOCUMENT = /(?:\.schema)?\.(?:json|ya?ml)$/i;
const MAX_FOLDER_DEPTH = 16;

/** A published schema's folder says what its owner does: `sends` or `accepts`, perhaps above a peer's. */
function roleByFolder(file: string): OwnerRole | undefined {
  const folder = resolve(file)
    .split(sep)
    .slice(-3, -1)
    .findLast((name) => name === 'sends' || name === 'accepts');
  return folder && (folder === 'sends' ? 'sender' : 'receiver');
}

async function subjectsInFile(
  file: string,
  name: string,
  { role }: DiffOptions,
): Promise<DiffSubject[]> {
  const document = await readWholeDocument(file);
  const subjects = within(file, () =>
    subjectsOf(document, name, role ?? roleByFolder(file) ?? 'receiver'),
  );
  if (kindOfDocument(document) !== 'an MCP tool list') return subjects;
  // Two servers may each have a tool of one name.
  return subjects.map((tool) => ({
    ...tool,
    name: `${name}: ${tool.name}`,
    partOf: tool.partOf && `${name}: ${tool.partOf}`,
  }));
}

async function subjectsUnder(
  root: string,
  options: DiffOptions,
  steps: string[] = [],
): Promise<DiffSubject[]> {
  const path = join(root, ...steps);
  if (steps.length > MAX_FOLDER_DEPTH)
    throw new InputError(`${path}: lies more than ${MAX_FOLDER_DEPTH} folders deep`);
  const names = namesIn(path);
  if (!names)
    return DOCUMENT.test(path)
      ? subjectsInFile(path, steps.join('/').replace(DOCUMENT, ''), options)
      : [];
  const found: DiffSubject[][] = [];
  for (const name of names)
    if (name !== 'node_modules') found.push(await subjectsUnder(root, options, [...steps, name]));
  return found.flat();
}

/** `diff` for two files, or for two folders with everything in them. */
export async function diffPaths(
  old: string,
  current: string,
  options: DiffOptions = {},
): Promise<Diff> {
  checkDiffOptions('diffPaths', options);
  const [oldKind, newKind] = [old, current].map((path) =>
    path !== '-' && namesIn(path) ? 'a folder' : 'a file',
  );
  if (oldKind !== newKind)
    throw new InputError(`${old} is ${oldKind}, but ${current} is ${newKind}`);
  if (oldKind === 'a folder')
    return diffSubjects(
      await subjectsUnder(old, options),
      await subjectsUnder(current, options),
      options,
    );
  const role = options.role ?? roleByFolder(current) ?? roleByFolder(old);
  return diffDocuments(
    [await readWholeDocument(old), await readWholeDocument(current)],
    [old, current],
    {
      ...options,
      role,
    },
  );
}
