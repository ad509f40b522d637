import type { JsonObject } from '../../../support/json.ts';
import { didYouMean } from '../../../support/resemblance.ts';
import { type RuleHit, twins } from '../../../checks/lint/rule.ts';
import type { Api } from '../reference/read-reference.ts';
import { type Operation, SAFE_METHODS, templateNames } from '../reference/types.ts';
import { toolName } from '../tools/names.ts';
import {
  type DocumentRule,
  eachOperation,
  fixture,
  type RuleFixture,
  soundOperation,
} from './rule.ts';

const twinOperations =
  (keyOf: (operation: Operation) => string, shared: string, fix: string) =>
  ({ reference, notes }: Api): RuleHit[] =>
    twins(reference.operations, keyOf).map(([later, { method, path, name }]) => [
      notes.originOf(later) ?? '',
      `has the same ${shared} as ${name} (${method} ${path}).`,
      fix,
    ]);

const pathParameters = eachOperation(({ path, parameters }, at, { notes }) => {
  const named = templateNames(path);
  const declared = parameters.filter((parameter) => parameter.in === 'path');
  const undeclared = named.filter((name) => !declared.some((each) => each.name === name));
  const ofDeclared = declared.flatMap((parameter): RuleHit[] => {
    const { name, required } = parameter;
    const place = notes.originOf(parameter) ?? at;
    if (!named.includes(name)) {
      const fix = `Rename or remove it.${didYouMean(name, undeclared)}`;
      return [[place, `is the path parameter ${name}, which is not in ${path}.`, fix]];
    }
    return required ? [] : [[place, `is in the path, yet optional.`, `Make ${name} required.`]];
  });
  const fix = 'Declare it as a required parameter in the path.';
  return [
    ...ofDeclared,
    ...undeclared.map((name): RuleHit => [
      at,
      `has {${name}} in its path, and no such parameter.`,
      fix,
    ]),
  ];
});

const inPath = (name: string): JsonObject => ({
  parameters: [{ name, in: 'path', required: true, schema: { type: 'string' } }],
});
const inQuery = (...names: string[]): RuleFixture =>
  fixture({ parameters: names.map((name) => ({ name, in: 'query' })) });
const withPaths = (paths: Record<string, JsonObject>): RuleFixture => {
  const items = Object.entries(paths).map(([path, get]) => [path, { get: soundOperation(get) }]);
  return fixture({}, { paths: Object.fromEntries(items) });
};
const withScheme = (token: JsonObject, used = 'token'): RuleFixture =>
  fixture({ security: [{ [used]: [] }] }, { components: { securitySchemes: { token } } });
const BEARER = { type: 'http', scheme: 'bearer' };
const SECOND = { operationId: 'findPets' };

export const OPERATION_RULES: DocumentRule[] = [
  {
    id: 'duplicate-operation-name',
    severity: 'error',
    summary: 'No two operations have the same name, or names that give the same tool name.',
    failing: withPaths({ '/pets': {}, '/animals': {} }),
    passing: withPaths({ '/pets': {}, '/animals': SECOND }),
    check: twinOperations(toolName, 'tool name', 'Rename one of them.'),
  },
  {
    id: 'unnamed-operation',
    severity: 'warning',
    summary: 'An operation has an `operationId`; without one it is named after its route.',
    failing: fixture({ operationId: null }),
    passing: fixture(),
  },
  {
    id: 'invalid-path',
    severity: 'error',
    summary: 'A path begins with a slash, closes its braces, and has no query or fragment.',
    failing: withPaths({ '/pets?kind=cat': {} }),
    passing: fixture(),
    check: eachOperation(
      ({ path }, at) =>
        !/^\/[^{}?#]*$/.test(path.replace(/\{[^{}/]+\}/g, '')) && [
          [at, `has the path ${path}, which is no template.`, 'Write it like /pets/{id}.'],
        ],
    ),
  },
  {
    id: 'ambiguous-path',
    severity: 'error',
    summary: 'No two operations have the same method and path, whatever its parameters are called.',
    failing: withPaths({ '/{a}': inPath('a'), '/{b}': { ...inPath('b'), ...SECOND } }),
    passing: withPaths({ '/{a}': inPath('a'), '/mine': SECOND }),
    check: twinOperations(
      ({ method, path }) => `${method} ${path.replace(/\{[^{}]*\}/g, '{}')}`,
      'route',
      'Merge them, or tell their paths apart.',
    ),
  },
  {
    id: 'path-parameter-mismatch',
    severity: 'error',
    summary: 'The path parameters are those of the template, and each is required.',
    failing: withPaths({ '/pets/{petId}': inPath('id') }),
    passing: withPaths({ '/pets/{petId}': inPath('petId') }),
    check: pathParameters,
  },
  {
    id: 'duplicate-parameter',
    severity: 'error',
    summary: 'An operation declares each parameter once.',
    failing: inQuery('limit', 'limit'),
    passing: inQuery('limit', 'offset'),
    check: eachOperation(({ parameters }, at, { notes }) =>
      twins(parameters, (each) => `${each.in} ${each.name}`).map(([later]) => [
        notes.originOf(later) ?? at,
        `declares ${later.name} a second time.`,
        'Remove one of them.',
      ]),
    ),
  },
  {
    id: 'body-on-safe-method',
    severity: 'warning',
    summary: 'GET, HEAD and OPTIONS take no body, which many clients and proxies would drop.',
    failing: fixture({ requestBody: { content: { 'application/json': {} } } }),
    passing: fixture(),
    check: eachOperation(
      ({ method, body }, at) =>
        !!body &&
        SAFE_METHODS.includes(method) && [
          [at, `is a ${method} with a body.`, 'Use query parameters, or POST.'],
        ],
    ),
  },
  {
    id: 'no-success-response',
    severity: 'error',
    summary: 'An operation has a response with a status of 2xx or 3xx.',
    failing: fixture({ responses: { 404: {} } }),
    passing: fixture({ responses: { '2XX': {}, 404: {} } }),
    check: eachOperation(({ responses }, at) => {
      const statuses = Object.keys(responses);
      // Beside other statuses, `default` is by custom the error.
      const succeeds = statuses.some((each) => /^[23]/.test(each)) || statuses.join() === 'default';
      return !succeeds && [[at, 'has no response for success.', 'Add one, such as 200.']];
    }),
  },
  {
    id: 'invalid-status',
    severity: 'error',
    summary: 'A response is listed under a status, a range such as `4XX`, or `default`.',
    failing: fixture({ responses: { 200: {}, error: {} } }),
    passing: fixture({ responses: { 200: {}, default: {} } }),
    check: eachOperation(({ responses }, at) =>
      Object.keys(responses)
        .filter((status) => !/^([1-5](\d\d|XX)|default)$/.test(status))
        .map((status) => [at, `has a response under "${status}".`, 'Use 404, 4XX or default.']),
    ),
  },
  {
    id: 'undeclared-auth',
    severity: 'error',
    summary: 'Each security scheme that is asked for is declared.',
    failing: withScheme(BEARER, 'apiKey'),
    passing: withScheme(BEARER),
  },
  {
    id: 'incomplete-auth',
    severity: 'error',
    summary: 'A security scheme says where its credential goes.',
    failing: withScheme({ type: 'apiKey', name: 'x-api-key' }),
    passing: withScheme({ type: 'apiKey', name: 'x-api-key', in: 'header' }),
  },
  {
    id: 'unstated-auth',
    severity: 'warning',
    summary: 'The document says which credentials its operations need, even if that is none.',
    failing: fixture({}, { security: undefined }),
    passing: fixture(),
    check({ reference: { operations }, seed }) {
      const silent = operations.filter(({ auth }) => !auth).map(({ name }) => name);
      const others = silent.length > 1 ? ` and ${silent.length - 1} more` : '';
      const [at, none] = seed ? ['/auth', 'auth: none'] : ['/security', 'security: []'];
      const fix = `Name a scheme, or write ${none}.`;
      return silent[0] ? [[at, `says nothing for ${silent[0]}${others}.`, fix]] : [];
    },
  },
];
