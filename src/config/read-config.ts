import { dirname, join, isAbsolute } from 'node:path';
import { z } from 'zod';
import { readYaml } from '../files/read-yaml.ts';
import { formatPath } from '../finding/format.ts';
import { InputError } from '../finding/input-error.ts';
import { childPointer } from '../finding/pointer.ts';
import { createChecker } from '../schema/checker.ts';
import { type Config, ConfigSchema } from './config-schema.ts';

/** The diagnosis speaks to the sender of a message, and this file's author sends nothing. */
const forEditors = (fix: string): string =>
  fix
    .replace(' before sending, or declare it in the schema', '')
    .replace(/^Send /, 'Write ')
    .replace('sending', 'writing');

function mistakes(document: unknown, error: z.ZodError): string[] {
  const schema = z.toJSONSchema(ConfigSchema, { io: 'input', unrepresentable: 'any' });
  const findings = createChecker({ schema }).check(document, { reader: 'agent-pact' });
  if (findings.length > 0) {
    return findings.map(
      ({ path, message, fix }) => `${formatPath(path)} ${message} ${forEditors(fix)}`,
    );
  }
  return error.issues.map(
    ({ path, message }) => `${path.map(String).reduce(childPointer, '')}: ${message}`,
  );
}

/** Reads a configuration file. Its folders are relative to the file. */
export function readConfig(file: string): Config {
  const document = readYaml(file) ?? {};
  const { data: config, error } = ConfigSchema.safeParse(document);
  if (error) throw new InputError([`${file}:`, ...mistakes(document, error)].join('\n  '));
  for (const key of ['pacts', 'schemas'] as const) {
    const folder = config[key];
    if (folder && !isAbsolute(folder)) config[key] = join(dirname(file), folder);
  }
  return config;
}
