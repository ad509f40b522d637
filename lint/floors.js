import { dirname, relative, resolve, sep } from 'node:path';

/** From the ground up. A folder of src/ imports only from the floors below its own. */
const FLOORS = [
  ['finding'],
  ['schema', 'files'],
  ['contract', 'pact', 'traffic', 'prove', 'config', 'wire', 'vendor'],
  ['broker-client'],
  ['expect', 'verify', 'replay', 'guard', 'lint', 'diff', 'record'],
  ['broker', 'evidence', 'generate'],
  ['cli', 'adapters'],
  ['entries', 'workers'],
];

const SOURCE = resolve(import.meta.dirname, '../src');
const folderOf = (file) => relative(SOURCE, file).split(sep)[0];
const floorOf = (folder) => FLOORS.findIndex((folders) => folders.includes(folder));

const floors = {
  create(context) {
    const own = folderOf(context.filename);
    function checkImport({ source }) {
      if (!source?.value?.startsWith('.')) return;
      const target = folderOf(resolve(dirname(context.filename), source.value));
      if (target === own || target === '..') return;
      if (floorOf(target) !== -1 && floorOf(target) < floorOf(own)) return;
      context.report({ node: source, message: `${target}/ is not on a floor below ${own}/.` });
    }
    return {
      ImportDeclaration: checkImport,
      ImportExpression: checkImport,
      ExportAllDeclaration: checkImport,
      ExportNamedDeclaration: checkImport,
    };
  },
};

export default { meta: { name: 'agent-pact' }, rules: { floors } };
