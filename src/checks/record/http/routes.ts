import { obtain } from '../../../support/lists.ts';
import { parseRoute } from '../../../support/setting-values.ts';
import type { Pact } from '../../../contracts/pact/model.ts';

/** A part of a path that is an identifier: it has a digit, unless it is a version; or it is an address. */
const IDENTIFIER = /(?<=\/)(?!v\d+[a-z]*\d*(?:\/|$))[^/]*?[\d@%][^/]*/g;
const ANY = '*';

/** A tree of path parts, so that naming takes no longer with a thousand routes than with one. */
interface PathBranch {
  type?: string;
  next: Map<string, PathBranch>;
}

const partsOf = (method: string, path: string): string[] => [
  method,
  ...path.split('/').filter(Boolean),
];

function find(branch: PathBranch | undefined, parts: string[], depth = 0): string | undefined {
  const part = parts[depth];
  if (!branch || part === undefined) return branch?.type;
  return (
    find(branch.next.get(part), parts, depth + 1) ?? find(branch.next.get(ANY), parts, depth + 1)
  );
}

/** The type of a request that no route names: its method and path, without identifiers. */
export const typeFromPath = (method: string, path: string): string =>
  `${method} ${path.replace(IDENTIFIER, ':id')}`;

/** The routes of the HTTP interactions that `provider`, or anybody, serves. */
export function routesOfPacts(pacts: readonly Pact[], provider?: string): [string, string][] {
  return pacts
    .flatMap(({ interactions }) => interactions)
    .filter((interaction) => (provider ?? interaction.provider) === interaction.provider)
    .flatMap((interaction): [string, string][] => {
      if (interaction.kind !== 'http') return [];
      const { method, path } = interaction.http;
      const { type } = interaction;
      return [
        [typeFromPath(method, path), type],
        [`${method} ${path.replaceAll('/:', '/%3A')}`, type],
      ];
    });
}

export type RouteTable = (method: string, path: string) => string | undefined;

/** `routes` pair `POST /invoices/:id` with a type. Of two for the same place, the later wins. */
export function routeTable(routes: Iterable<[string, string]>): RouteTable {
  const root: PathBranch = { next: new Map() };
  for (const [route, type] of routes) {
    const { method = ANY, path } = parseRoute(route);
    let branch = root;
    for (const part of partsOf(method.toUpperCase(), path)) {
      const key = /^[:{]/.test(part) ? ANY : part;
      branch = obtain(branch.next, key, () => ({ next: new Map() }));
    }
    branch.type = type;
  }
  return (method, path) => (root.next.size > 0 ? find(root, partsOf(method, path)) : undefined);
}
