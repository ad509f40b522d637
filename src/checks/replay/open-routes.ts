import { sum } from '../../support/lists.ts';
import type { RouteCheck } from './route-checks.ts';
import { KEPT_DEFINITIONS } from './definitions.ts';
import type { NamedRoute } from './names.ts';
import { passesRoute } from './filter.ts';
import type { EngineContext } from './engine-context.ts';
import { OpenRoute } from './open-route.ts';
import { envelopeOf } from './scan/envelope.ts';
import { LineScanner } from './scan/line-scanner.ts';
import { routeSideOf } from './tally/rows.ts';
import type { Route } from '../../model/route.ts';
import type { StoredTraits } from './conversations/records.ts';
import type { Scanner } from './scanned-message.ts';

/** How many routes stay open. Many do where the contracts name many routes, or routes recur. */
const [FEW_ROUTES, MANY_ROUTES] = [512, 4096];
/** After so many lines for each open route have found no room, they make way for newer ones. */
const CROWDING = 16;

/** The routes that an engine keeps open, in bounded memory, and the scanner that has learnt them. */
export class OpenRoutes {
  /** Absent for a log whose lines have to be parsed. */
  readonly scanner: Scanner | undefined;
  readonly #context: EngineContext;
  readonly #checksOf: (route: Route) => RouteCheck[];
  readonly #named: (recorded: Route) => NamedRoute;
  readonly #byKey = new Map<string, OpenRoute>();
  /** A further route is opened for one line at a time. */
  #maxRoutes: number;
  #crowdedLines = 0;
  /** The length of the tool definitions that routes are open for. */
  #openDefinitions = 0;

  constructor(
    context: EngineContext,
    checksOf: (route: Route) => RouteCheck[],
    nameOf: (recorded: Route) => NamedRoute,
  ) {
    const { job } = context;
    this.#context = context;
    this.#checksOf = checksOf;
    this.#named = nameOf;
    const envelope = envelopeOf(job.mapping);
    this.scanner =
      envelope &&
      new LineScanner(
        envelope,
        (route, side) => this.#keep(this.open(route, side)),
        ({ row }, definition) => this.#byKey.get(row.routeSide + definition),
      );
    const named = job.expectations.length + job.published.length;
    this.#maxRoutes = named > FEW_ROUTES / 4 ? MANY_ROUTES : FEW_ROUTES;
  }

  ofStored(traits: StoredTraits): OpenRoute {
    return this.#byKey.get(traits.routeSide) ?? this.#keep(this.#openNamed(traits, traits.side));
  }

  /** The route for the calls that carry this definition, and its key. */
  definedBy(open: OpenRoute, definition: unknown): [OpenRoute, string] {
    const key = open.row.routeSide + JSON.stringify(definition);
    if (!this.#byKey.has(key)) this.#openDefinitions += key.length;
    return [this.#byKey.get(key) ?? open.definedBy(definition), key];
  }

  /** Takes the route of a parsed line. If there is no room, the caller has to close it. */
  keepIfRoom(open: OpenRoute, key: string): boolean {
    const isKept = this.#byKey.size < this.#maxRoutes || this.#byKey.has(key);
    if (isKept) this.#keep(open, key);
    if (!isKept || this.scanner?.room === 0) this.#crowdedLines++;
    return isKept;
  }

  /** Closes all routes, if they keep out too many others or hold too many definitions. */
  makeRoom(): void {
    if (this.#crowdedLines > CROWDING * this.#maxRoutes) {
      const messages = sum([...this.#byKey.values()], ({ row }) => row.messages);
      this.#maxRoutes = messages > this.#byKey.size ? MANY_ROUTES : FEW_ROUTES;
      this.close();
    }
    if (this.#openDefinitions > KEPT_DEFINITIONS) this.close();
  }

  close(): void {
    for (const open of this.#byKey.values()) open.close();
    this.#byKey.clear();
    this.scanner?.forget();
    this.#crowdedLines = this.#openDefinitions = 0;
  }

  open(recorded: Route, side: string): OpenRoute {
    return this.#openNamed(this.#named(recorded), side);
  }

  #openNamed({ route, ambiguity }: NamedRoute, side: string): OpenRoute {
    const key = routeSideOf(route, side);
    const obstacles = ambiguity === undefined ? undefined : { 'ambiguous-name': ambiguity };
    const known = this.#byKey.get(key);
    if (known && obstacles) known.row.obstacles = obstacles;
    if (known) return known;
    const checks = passesRoute(this.#context.job.filter, route) ? this.#checksOf(route) : undefined;
    return new OpenRoute(key, route, checks, this.#context, obstacles);
  }

  #keep(open: OpenRoute, key = open.row.routeSide): OpenRoute {
    this.#byKey.set(key, open);
    if (this.scanner && this.#byKey.size >= this.#maxRoutes) this.scanner.room = 0;
    return open;
  }
}
