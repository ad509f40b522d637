import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { checkWaivers } from '../model/check-waivers.ts';
import type { Waiver } from '../model/waiver.ts';
import type { Config, FileConfig, Folders } from './config-schema.ts';

const NAMES = ['agent-pact.yaml', 'agent-pact.yml'];

/** The flags or options that variables and the file stand in for. */
interface GivenSettings extends Partial<Folders> {
  config?: string;
  waivers?: readonly Waiver[];
}

/** The current folder and those above it, up to its repository's root. Outside one, only itself. */
function searchedFolders(): string[] {
  const folders = [];
  for (let folder = '.'; ; folder = join(folder, '..')) {
    folders.push(folder);
    if (existsSync(join(folder, '.git'))) return folders;
    if (resolve(folder) === resolve(folder, '..')) return ['.'];
  }
}

/** The configuration file in the first of these folders that has one. */
export const configFileIn = (folders: readonly string[]): string | undefined =>
  folders
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .find((file) => existsSync(file));

/**
 * The settings of one command or call. What is given wins over variables, which win over the file;
 * only waivers add up. The file's parsers are loaded only when there is one.
 */
export async function loadConfig(given: GivenSettings = {}): Promise<Config> {
  const { AGENT_PACT_CONFIG, AGENT_PACT_PACTS, AGENT_PACT_SCHEMAS } = process.env;
  const named = given.config ?? AGENT_PACT_CONFIG;
  const path = named || configFileIn(searchedFolders());
  const file: FileConfig = path ? (await import('./read-config.ts')).readConfig(path) : {};
  return {
    ...file,
    pacts: given.pacts ?? (AGENT_PACT_PACTS || file.pacts || 'pacts'),
    schemas: given.schemas ?? (AGENT_PACT_SCHEMAS || file.schemas || 'schemas'),
    waivers: [...(file.waivers ?? []), ...checkWaivers(given.waivers)],
    fileFolder: path && dirname(path),
    commandFolder: path && !named ? resolve(dirname(path)) : undefined,
  };
}
