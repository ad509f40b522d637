// What is found or loaded only when it is needed, by callers that cannot wait for an `import()`.
// This is CommonJS because a user's bundler follows a plain `require`, and not `createRequire`.

exports.loadYaml = () => require('yaml');

// Node would scan each of these for its exports if an ES module imported it, which takes 30 ms.
exports.loadFormats = () => require('ajv-formats/dist/formats.js');
exports.loadLevenshtein = () => require('fastest-levenshtein');
exports.loadStringify = () => require('safe-stable-stringify');

// The import map in package.json gives bundlers the build of jsonc-parser that they can follow.
exports.loadJsonc = () => require('#jsonc-parser');

// cel-js is an ES module. The import map gives a copy to Jest, which cannot require one.
exports.loadCel = () => require('#cel');

// The copy of TypeBox that the build makes. A replay of sound traffic never needs it.
let typeBox;
exports.loadTypeBox = () => (typeBox ??= require('#typebox'));

// By the package's name, so that a user's bundle finds the installed file too.
exports.workerFile = (name) => require.resolve(`agent-pact/workers/${name}`);

// The CommonJS build turns each `import()` into `require`, which cannot load every user's module.
exports.importModule = (url) => import(url);
