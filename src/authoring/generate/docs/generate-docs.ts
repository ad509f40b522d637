import { within } from '../../../support/input-error.ts';
import { groupBy } from '../../../support/lists.ts';
import { exampleOf } from '../../../schema/prove/example.ts';
import { fieldTable } from '../../../schema/field-table.ts';
import type { Json } from '../../../support/json.ts';
import { checkerOf } from '../../../schema/checker.ts';
import { mended } from '../../../schema/prove/mend.ts';
import { resolveSchema } from '../../../schema/resolve.ts';
import {
  catalogueOf,
  type SchemaClaim,
  type CatalogueEntry,
  type ViewSources,
} from '../catalogue.ts';
import { uniqueNames, wordsOf } from '../unique-names.ts';
import type { Views } from '../write-views.ts';
import { codeBlock, mermaidLabel, page, table, text } from './markdown.ts';
import type { Route } from '../../../model/route.ts';

/** The pages of one folder, by the name of what each describes. */
class Pages {
  readonly files: Map<string, string>;

  constructor(folder: string, names: Iterable<string>) {
    const newName = uniqueNames();
    const fileOf = (name: string): string =>
      `${folder}/${newName(wordsOf(name).join('-') || 'page')}.md`;
    const sorted = [...new Set(names)].toSorted();
    this.files = new Map(sorted.map((name) => [name, fileOf(name)]));
  }

  link(name: string, root = '../'): string {
    const file = this.files.get(name);
    return file ? `[${text(name)}](${root}${file})` : text(name);
  }
}

function fleetGraph(agents: string[], routes: Route[]): string {
  const ids = new Map(agents.map((agent, index) => [agent, `agent${index}`]));
  const edges = groupBy(routes, ({ from, to }) => `${ids.get(from)} ${ids.get(to)}`);
  const lines = [
    ...agents.map((agent) => `${ids.get(agent)}[${mermaidLabel(agent)}]`),
    ...Array.from(edges, ([ends, along]) => {
      const label = mermaidLabel(along.map(({ type }) => type).join(', '));
      return ends.split(' ').join(` -->|${label}| `);
    }),
  ];
  return codeBlock('mermaid', ['flowchart LR', ...lines].join('\n  '));
}

function describeClaim({ agent, verb, peer }: SchemaClaim, agents: Pages): string {
  const direction = verb === 'sends' || verb === 'may send' ? 'to' : 'from';
  const counterpart = peer === undefined ? '' : ` ${direction} ${agents.link(peer)}`;
  return `- ${agents.link(agent)} ${verb} it${counterpart}.`;
}

function schemaSection(
  { expected, hash, claims, examples }: CatalogueEntry,
  agents: Pages,
): string[] {
  const root = resolveSchema(expected.schema);
  const rows = fieldTable(root).map(
    ({ path, when, type, isRequired, rules: limits, description }) => [
      text(path || '(message)') + (when && ` (${text(when)})`),
      type,
      // Items and the values of a record are neither required nor optional.
      isRequired ? 'yes' : path.endsWith('/*') ? '' : 'no',
      text(limits.join('; ')),
      text(description),
    ],
  );
  const madeUp = (): Json | undefined => {
    const made = exampleOf([root], { full: true });
    return made !== undefined && expected.rules ? mended(checkerOf(expected), made) : made;
  };
  const shown = examples.length > 0 ? examples : [madeUp()];
  const rules = (expected.rules ?? []).map(({ rule, message = '' }) => [text(rule), text(message)]);
  const losses = (expected.losses ?? []).map(
    ({ path, kind }) => `${kind} at ${path || 'the root'}`,
  );
  return [
    `## Schema ${hash.slice(0, 12)}`,
    claims.map((claim) => describeClaim(claim, agents)).join('\n'),
    table(['Field', 'Type', 'Required', 'Rules', 'Description'], rows),
    rules.length > 0 ? table(['Rule', 'Meaning'], rules) : '',
    losses.length > 0 ? `Not shown by the schema: ${text(losses.join(', '))}.` : '',
    ...shown
      .filter((example) => example !== undefined)
      .map((example) => codeBlock('json', JSON.stringify(example, null, 2))),
    `SHA-256 of the canonical schema: \`${hash}\``,
  ];
}

/** Markdown for the fleet, each agent and each message type. */
export function generateDocs(sources: ViewSources): Views {
  const { entries, routes } = catalogueOf(sources);
  const claims = [...entries.values()]
    .flat()
    .flatMap((entry) => entry.claims.map((claim) => ({ ...claim, entry })));
  const agents = new Pages('agents', [
    ...routes.flatMap(({ from, to }) => [from, to]),
    ...claims.map(({ agent }) => agent),
  ]);
  const types = new Pages('contracts', entries.keys());
  const section = (title: string, columns: string[], rows: string[][]): string =>
    rows.length === 0 ? '' : `## ${title}\n\n${table(columns, rows)}`;
  const routeSection = (listed: Route[], root?: string): string =>
    section(
      'Routes',
      ['From', 'To', 'Type'],
      listed.map(({ from, to, type }) => [
        agents.link(from, root),
        agents.link(to, root),
        types.link(type, root),
      ]),
    );
  const listSection = (title: string, pages: Pages): string =>
    section(
      title,
      ['Name'],
      [...pages.files.keys()].map((name) => [pages.link(name, '')]),
    );

  const graph = agents.files.size > 0 ? fleetGraph([...agents.files.keys()], routes) : '';
  const lists = [listSection('Agents', agents), listSection('Contracts', types)];
  const files = new Map([
    ['index.md', page(['# The fleet', graph, routeSection(routes, ''), ...lists])],
  ]);
  const claimsOf = groupBy(claims, ({ agent }) => agent);
  const ends = routes.flatMap((route) =>
    [...new Set([route.from, route.to])].map((agent) => ({ ...route, agent })),
  );
  const routesOf = groupBy(ends, ({ agent }) => agent);
  for (const [name, file] of agents.files) {
    const stated = (claimsOf.get(name) ?? []).map(({ verb, peer, entry }) => [
      types.link(entry.type),
      verb,
      peer === undefined ? 'any' : agents.link(peer),
      `\`${entry.hash.slice(0, 12)}\``,
    ]);
    const own = routeSection(routesOf.get(name) ?? []);
    const schemas = section('Schemas', ['Type', 'Role', 'Counterpart', 'Hash'], stated);
    files.set(file, page([`# ${text(name)}`, own, schemas]));
  }
  for (const [type, file] of types.files) {
    const sections = within(type, () =>
      (entries.get(type) ?? []).flatMap((entry) => schemaSection(entry, agents)),
    );
    files.set(file, page([`# ${text(type)}`, ...sections]));
  }
  return { generator: 'docs', files, findings: [] };
}
