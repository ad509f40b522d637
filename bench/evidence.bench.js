// Normalises and checks GitHub's OpenAPI document, then holds recordings of two sizes against it.
import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, printTable, scratchFolder, timeNode } from './measure.js';

const cwd = scratchFolder();
const DOCUMENT = 'package/generated/api.github.com.json';

// The package is too large to be a dependency.
execFileSync('npm', ['pack', '--silent', '@octokit/openapi@24.0.0'], { cwd });
execFileSync('tar', ['xzf', 'octokit-openapi-24.0.0.tgz', DOCUMENT], { cwd });

const { components } = JSON.parse(readFileSync(join(cwd, DOCUMENT), 'utf8'));
const body = components.examples['public-user-default-response'].value;
const line = JSON.stringify({ from: 'github', to: 'agent', type: 'GET /users/:id.result', body });

function measure(job, ...args) {
  const command = [CLI, 'evidence', DOCUMENT, '--json', ...args];
  const { wallMs, stdout, ...usage } = timeNode(command, { cwd, statuses: [0, 1] });
  const { operations, calls, findings } = JSON.parse(stdout);
  return { job, operations: operations.length, calls, findings: findings.length, wallMs, ...usage };
}

const rows = [measure('normalise and check')];
for (const replies of [1000, 100_000]) {
  writeFileSync(join(cwd, 'traffic.jsonl'), `${line}\n`.repeat(replies));
  rows.push(measure('one operation, recorded', 'traffic.jsonl', '--only', 'users/get-by-username'));
}
rows.push(measure('all operations, recorded', 'traffic.jsonl'));

const megabytes = (statSync(join(cwd, DOCUMENT)).size / 1e6).toFixed(0);
printTable(`evidence on GitHub's OpenAPI document (${megabytes} MB)`, rows);
