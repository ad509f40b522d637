import { expect, test } from 'vitest';
import { agentPact } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { readJsonLines, shared } from '../support/shared.ts';

// What makes a fix equivalent to the report's own.
const FIXES = {
  'object-as-json-string': /as an object.*serialisation/,
  'number-as-string': /without quotes/,
  'snake-case-for-camel-case': /Rename it to shelfCode/,
  'markdown-fenced-json': /Remove the .*code fence and parse/,
  'undeclared-output-field': /Remove it.*or declare it/,
  'big-id-as-number': /as a string, from its source/,
};

const reports = readJsonLines(shared('data/field-reports.jsonl'));

test.each(reports.filter(({ kind }) => kind === 'message'))(
  'field report $id gets its path and its fix',
  async ({ id, schema, message, path }) => {
    const cwd = folderWith({ 'schema.json': schema, 'message.json': JSON.stringify(message) });
    const args = ['check', '--schema', 'schema.json', 'message.json', '--json'];
    const { status, json } = await agentPact(args, { cwd });
    expect(status).toBe(1);
    expect(json.findings).toMatchObject([{ path, fix: expect.stringMatching(FIXES[id]) }]);
    expect(FIXES).toHaveProperty(id);
  },
);
