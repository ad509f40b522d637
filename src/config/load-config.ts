import { existsSync } from 'node:fs';
import type { Config } from './config-schema.ts';

const DEFAULT_FILES = ['agent-pact.yaml', 'agent-pact.yml'];

/** The configuration, or an empty one. Its parsers are loaded only when there is a file. */
export async function loadConfig(file = process.env.AGENT_PACT_CONFIG): Promise<Config> {
  const found = file || DEFAULT_FILES.find((name) => existsSync(name));
  return found ? (await import('./read-config.ts')).readConfig(found) : {};
}

export interface Folders {
  pacts: string;
  schemas: string;
}

/** Where contracts live. What the caller gives wins over variables, which win over the file. */
export function contractFolders(given: Partial<Folders>, config: Config): Folders {
  return {
    pacts: given.pacts ?? (process.env.AGENT_PACT_PACTS || config.pacts || 'pacts'),
    schemas: given.schemas ?? (process.env.AGENT_PACT_SCHEMAS || config.schemas || 'schemas'),
  };
}
