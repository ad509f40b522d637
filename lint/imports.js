import { dirname, relative, resolve, sep } from 'node:path';

const SHARED = ['support', 'model', 'schema', 'contracts'];
const BROKER = ['broker/protocol', 'broker/client'];

/** Which folders of src/ each may import, beside itself. A name stands for all that lies below it. */
const ALLOWED = {
  support: [],
  model: ['support'],
  schema: ['support', 'model'],
  contracts: ['support', 'model', 'schema'],
  protocols: ['support', 'model', 'schema'],
  config: ['support', 'model', 'schema'],
  traffic: ['support', 'model', 'schema', 'protocols'],

  'broker/protocol': [...SHARED, 'traffic/masking'],
  'broker/client': [...SHARED, 'broker/protocol'],
  'broker/server': [...SHARED, 'traffic/masking', 'broker/protocol'],

  'checks/guard': [...SHARED, 'protocols', 'traffic'],
  'checks/expect': [...SHARED, ...BROKER, 'config', 'traffic/masking'],
  'checks/verify': [
    ...SHARED,
    ...BROKER,
    'config',
    'protocols',
    'checks/expect',
    'traffic/masking',
    'checks/shift',
  ],
  'checks/record': [...SHARED, 'protocols', 'traffic'],
  'checks/conversation': [...SHARED, 'traffic/masking'],
  'checks/replay': [
    ...SHARED,
    ...BROKER,
    'config',
    'traffic',
    'checks/shift',
    'checks/conversation',
  ],
  'checks/shift': [...SHARED, 'broker/protocol', 'traffic/masking'],
  'checks/prove': SHARED,
  'checks/diff': [...SHARED, 'protocols'],
  'checks/lint': [...SHARED, 'protocols'],

  authoring: [
    ...SHARED,
    'protocols',
    'traffic',
    'checks/conversation',
    'checks/lint',
    'checks/record',
    'checks/verify',
  ],
  adapters: [...SHARED, ...BROKER, 'config', 'protocols', 'traffic', 'checks'],
  cli: [...SHARED, 'config', 'protocols', 'traffic', 'broker', 'checks', 'authoring'],
  entries: [...SHARED, 'protocols', 'traffic', 'broker', 'checks', 'authoring', 'adapters', 'cli'],
};

const SOURCE = resolve(import.meta.dirname, '../src');
const pathOf = (file) => relative(SOURCE, file).replaceAll(sep, '/');
const isIn = (path, folder) => path.startsWith(`${folder}/`);

const isDefinition = (path) => /^cli\/(program|commands\/.*\/define[^/]*)\.ts$/.test(path);

const allowedImports = {
  create(context) {
    const own = Object.keys(ALLOWED).find((folder) => isIn(pathOf(context.filename), folder));
    function checkImport({ source }) {
      if (!source?.value?.startsWith('.')) return;
      const target = pathOf(resolve(dirname(context.filename), source.value));
      // A definition loads its work with `import()`, which import/no-cycle does not follow.
      if (
        isIn(target, 'cli/commands') &&
        isDefinition(target) &&
        !isDefinition(pathOf(context.filename))
      )
        context.report({ node: source, message: "A command's work may not import a definition." });
      if (isIn(target, '..') || (own && [own, ...ALLOWED[own]].some((each) => isIn(target, each))))
        return;
      const message = own
        ? `${own}/ may not import ${target}. See lint/imports.js.`
        : 'This folder has no row in lint/imports.js.';
      context.report({ node: source, message });
    }
    return {
      ImportDeclaration: checkImport,
      ImportExpression: checkImport,
      ExportAllDeclaration: checkImport,
      ExportNamedDeclaration: checkImport,
    };
  },
};

export default { meta: { name: 'agent-pact' }, rules: { 'allowed-imports': allowedImports } };
