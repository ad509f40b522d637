import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { contractsIn } from './is-contract.ts';
import type { Contract } from './types.ts';
import { InputError, messageOf } from '../support/input-error.ts';
import { importModule } from '../support/on-demand.cjs';

/** The contracts that a module exports. */
export async function importContracts(file: string): Promise<Contract[]> {
  let exports: object;
  try {
    exports = (await importModule(pathToFileURL(resolve(file)).href)) as object;
  } catch (error) {
    const isTypeScript = (error as NodeJS.ErrnoException).code === 'ERR_UNKNOWN_FILE_EXTENSION';
    const fix = isTypeScript ? '. Give the compiled module, or use Node 22.18 or later.' : '';
    throw new InputError(`${file}: cannot be loaded: ${messageOf(error)}${fix}`, { cause: error });
  }
  const contracts = [...new Set(Object.values(exports).flatMap(contractsIn))];
  if (contracts.length === 0) throw new InputError(`${file}: exports no contract`);
  return contracts;
}
