import { dirname, isAbsolute, join } from 'node:path';
import { readYaml } from '../support/files/read-yaml.ts';
import { namesAmong, parseRoute, toMilliseconds } from '../support/setting-values.ts';
import { checkConversationRules } from '../model/check-conversation-rules.ts';
import type { ConversationRule } from '../model/rule.ts';
import { checkWaivers } from '../model/check-waivers.ts';
import type { Finding } from '../model/finding.ts';
import { formatPath } from '../model/format.ts';
import { InputError, within } from '../support/input-error.ts';
import { isObject, type Json } from '../support/json.ts';
import { mapValues } from '../support/lists.ts';
import { childPointer } from '../support/pointer.ts';
import { createChecker } from '../schema/checker.ts';
import { CONFIG_SCHEMA, type ConfigFile, type FileConfig } from './config-schema.ts';

/** The diagnosis speaks to the sender of a message, and this file's author sends nothing. */
function forEditors({ path, message, fix }: Finding): string {
  const advice = fix
    .replace(' before sending, or declare it in the schema', '')
    .replace(/^Send /, 'Write ')
    .replace('sending', 'writing')
    .replace('matches {"pattern":"^/"}', 'starts with /');
  return `${path ? formatPath(path) : 'The file'} ${message} ${advice}`;
}

/** A section whose lines are all commented out reads as null. */
function withoutEmptySections(document: Json): Json {
  if (!isObject(document)) return document ?? {};
  return Object.fromEntries(Object.entries(document).filter(([, section]) => section !== null));
}

/** Once these are merged with flags, an error could no longer say where they came from. */
function checkValues({ record = {}, senders = {} }: ConfigFile): void {
  within('/record/redact', () => namesAmong(record.redact ?? []));
  within('/record/keep', () => namesAmong(record.keep ?? []));
  within('/record/routes', () => Object.keys(record.routes ?? {}).map(parseRoute));
  for (const [name, sender] of Object.entries(senders)) {
    for (const key of ['timeout', 'retryDelay'] as const) {
      const time = sender[key];
      if (time !== undefined)
        within(childPointer('/senders', name), () => toMilliseconds(`${time}`, key));
    }
  }
}

/** Reads a configuration file. Its paths are relative to the file. */
export function readConfig(file: string): FileConfig {
  const document = withoutEmptySections(readYaml(file));
  const faults = createChecker({ schema: CONFIG_SCHEMA }).check(document, { reader: 'agent-pact' });
  if (faults.length > 0) throw new InputError([`${file}:`, ...faults.map(forEditors)].join('\n  '));

  within(file, () => checkValues(document as ConfigFile));
  const { pacts, schemas, contracts, waivers, senders, ...sections } = document as ConfigFile;
  const conversations = sections.conversations as ConversationRule[] | undefined;
  within(file, () => checkConversationRules(conversations ?? []));
  const beside = (folder?: string): string | undefined =>
    folder && !isAbsolute(folder) ? join(dirname(file), folder) : folder;
  return {
    ...sections,
    conversations,
    pacts: beside(pacts),
    schemas: beside(schemas),
    contracts: beside(contracts),
    waivers: waivers && within(file, () => checkWaivers(waivers)),
    senders:
      senders &&
      mapValues(senders, (each) => ({
        ...each,
        timeout: each.timeout?.toString(),
        retryDelay: each.retryDelay?.toString(),
      })),
  };
}
