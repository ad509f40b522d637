import { fork } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Finding } from '../../../model/finding.ts';
import { InputError } from '../../../support/input-error.ts';
import type { StockAnswer, StockJob } from './job.ts';
import { stockFindings } from './stock-findings.ts';
import { workerFile } from '../../../support/on-demand.cjs';

const PACT = '@pact-foundation/pact';
/** The stock verifier would filter by these, or fetch and publish pacts of its own. */
const STEERING_VARIABLE = /^PACT_(BROKER_|DESCRIPTION$|PROVIDER_)/;

export interface StockVerifier {
  judge(job: Omit<StockJob, 'id'>): Promise<Finding[]>;
  close(): void;
}

/** Looks in the user's project too, for a command that is installed apart from it. */
function findPact(neededBy: string): string {
  for (const base of [import.meta.url, resolve('package.json')]) {
    try {
      return createRequire(base).resolve(PACT);
    } catch {
      continue;
    }
  }
  throw new InputError(
    `${neededBy} Only ${PACT} can verify it, and that is not installed. Install it: npm install --save-dev ${PACT}`,
  );
}

export function startStockVerifier(neededBy: string): StockVerifier {
  const pactModule = findPact(neededBy);
  const scratch = mkdtempSync(join(tmpdir(), 'agent-pact-'));
  const inherited = Object.entries(process.env).filter(([name]) => !STEERING_VARIABLE.test(name));
  // The native verifier talks only to this machine, and would do even that through a proxy.
  const direct = `${process.env.no_proxy || process.env.NO_PROXY || 'localhost'},127.0.0.1`;
  const child = fork(workerFile('stock-verifier'), [pactModule, scratch], {
    env: {
      ...Object.fromEntries(inherited),
      PACT_DO_NOT_TRACK: 'true',
      NO_PROXY: direct,
      no_proxy: direct,
    },
    execArgv: [],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  let errors = '';
  child.stderr?.on('data', (text: Buffer) => (errors = (errors + String(text)).slice(-2000)));

  const waiting = new Map<number, (answer: StockAnswer) => void>();
  let jobs = 0;
  let crash: string | undefined;
  const fail = (reason: string): void => {
    crash = reason;
    waiting.forEach((settle, id) => settle({ id, crash: reason }));
  };
  child.on('message', (answer: StockAnswer) => waiting.get(answer.id)?.(answer));
  child.on('error', ({ message }) => fail(message));
  child.on('close', () => fail(errors.trim() || 'it ended early'));

  return {
    async judge(job) {
      const id = jobs++;
      const answer = await new Promise<StockAnswer>((settle) => {
        if (crash !== undefined) return settle({ id, crash });
        waiting.set(id, settle);
        child.send({ ...job, id });
      });
      waiting.delete(id);
      if ('crash' in answer)
        throw new InputError(`${neededBy} ${PACT} could not run: ${answer.crash}`);
      return stockFindings(answer.result, job.provider !== undefined);
    },
    close() {
      child.kill();
      rmSync(scratch, { recursive: true, force: true });
    },
  };
}
