// A receiver's test for each route, in the language of the project's test runner.

import type { ExpectedRoute } from '../../../authoring/infer/write-contracts.ts';
import { madeUpExample } from '../../../checks/expect/made-up.ts';
import { toFileName } from '../../../support/files/file-name.ts';
import type { JsonObject } from '../../../support/json.ts';
import { groupBy } from '../../../support/lists.ts';
import { quoted } from '../../../support/shell.ts';
import type { Project } from './project.ts';
import { EXAMPLE_MODEL, EXAMPLE_ROUTE, importsOf, testFileOf } from './templates.ts';

/** The text of each file, by its path. */
export type Files = Record<string, string>;

/** A receiver lets through the fields that it does not know, so that its senders can add some. */
const opened = (schema: JsonObject): JsonObject =>
  JSON.parse(JSON.stringify(schema), (key, value) =>
    key === 'additionalProperties' && value === false ? undefined : value,
  ) as JsonObject;

/** As JavaScript, in which a plain `__proto__` key would set the prototype. */
function literal(value: unknown): string {
  return JSON.stringify(value, null, 2)
    .replace(/^( *)"__proto__":/gm, '$1["__proto__"]:')
    .replaceAll('\n', '\n  ');
}

function nodeTest({ route: { from, to, type, schema }, call }: ExpectedRoute): string {
  const title = literal(`${to} handles ${type} from ${from}`);
  if (!call) {
    return `test(${title}, async () => {
  const expected = contract(${literal(type)}, ${literal(opened(schema))});
  await receiver(${literal(to)}).expects(expected, { from: ${literal(from)} }, (message) => {
    // Call your real handler here.
    return message;
  });
});
`;
  }
  const definition = { request: call.schema, response: opened(schema) };
  return `test(${title}, async () => {
  const expected = contract(${literal(call.type)}, ${literal(definition)});
  const request = ${literal(madeUpExample({ schema: call.schema }))};
  await receiver(${literal(to)}).calls(expected, { to: ${literal(from)} }, (call) => {
    // Run your real caller here, with \`call\` in place of its transport.
    return call(request);
  });
});
`;
}

export function nodeTests(routes: readonly ExpectedRoute[], project: Project): Files {
  const imports = importsOf(project, {
    'agent-pact': 'contract',
    [project.runner === 'vitest' ? 'agent-pact/vitest' : 'agent-pact/testing']: 'receiver',
  });
  const advice =
    '// The schemas were inferred from traffic. Narrow each to what the receiver really needs.\n';
  return Object.fromEntries(
    Array.from(
      groupBy(routes, ({ route }) => route.to),
      ([receiver, own]) => [
        testFileOf(`${toFileName(receiver)}.receiver`, project),
        [imports, advice, ...own.map(nodeTest)].join('\n'),
      ],
    ),
  );
}

const ADVICE = `# Writes each receiver's pact. Narrow the schemas to what the receivers really need.
# Where you have a Pydantic model, give --pydantic=MODULE:CLASS in place of --schema. Then add
# --handler=MODULE:FUNCTION, to try your real handler on all that the model allows.`;

const shellScript = (commands: readonly string[][]): string => `#!/bin/sh
${ADVICE}
set -e
cd "$(dirname "$0")/.."
PATH="$(npm root 2>/dev/null || echo node_modules)/.bin:$PATH"

${commands.map((words) => `agent-pact expect ${words.map(quoted).join(' ')}\n`).join('')}`;

const pytestModule = (commands: readonly string[][]): string => `${ADVICE}

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parent.parent
INSTALLED = [str(folder / "node_modules" / ".bin") for folder in [PROJECT, *PROJECT.parents]]
AGENT_PACT = shutil.which("agent-pact", path=os.pathsep.join([*INSTALLED, *os.get_exec_path()]))

ROUTES = [
${commands.map((words) => `    [${words.map((word) => JSON.stringify(word)).join(', ')}],\n`).join('')}]


@pytest.mark.parametrize("route", ROUTES, ids=lambda route: " ".join(route[:3]))
def test_receiver_expects(route):
    assert AGENT_PACT, "Install agent-pact in this project with npm, or put it on the PATH."
    command = [AGENT_PACT, "expect", *route, "--python", sys.executable]
    done = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
`;

const testOfCommands = (commands: readonly string[][], { runner }: Project): Files =>
  runner === 'pytest'
    ? { 'contracts/test_contracts.py': pytestModule(commands) }
    : { 'contracts/expect.sh': shellScript(commands) };

/** The first contract of a project that uses Pydantic: a model, and its handler. */
export function modelTests(project: Project): Files {
  const { from, to, type } = EXAMPLE_ROUTE.route;
  const command = [
    `--receiver=${to}`,
    `--sender=${from}`,
    `--type=${type}`,
    '--pydantic=contracts.billing_agent:Invoice',
    '--handler=contracts.billing_agent:bill',
  ];
  return { 'contracts/billing_agent.py': EXAMPLE_MODEL, ...testOfCommands([command], project) };
}

/** For a project without Node tests: a schema file for each route, and `agent-pact expect` on it. */
export function commandTests(routes: readonly ExpectedRoute[], project: Project): Files {
  const files: Files = {};
  const commands = routes.map(({ route: { from, to, type, schema }, call }) => {
    function saved(name: string, content: JsonObject): string {
      const file = `contracts/${[to, from, name].map(toFileName).join('/')}.schema.json`;
      files[file] = `${JSON.stringify(content, null, 2)}\n`;
      return file;
    }
    return [
      `--receiver=${to}`,
      `--sender=${from}`,
      `--type=${call?.type ?? type}`,
      `--schema=${saved(type, opened(schema))}`,
      ...(call ? [`--request-schema=${saved(`${call.type}.result.request`, call.schema)}`] : []),
    ];
  });
  return { ...files, ...testOfCommands(commands, project) };
}
