import type { Finding } from '../../model/finding.ts';
import { within } from '../../support/input-error.ts';
import type { Json } from '../../support/json.ts';
import { type Checker, checkerOf, createChecker } from '../checker.ts';
import { reachableNodes } from '../nodes.ts';
import type { Loss, SchemaNode } from '../types.ts';
import { accepts } from '../validate.ts';
import { attempt, DEFAULT_STEPS } from './logic/budget.ts';
import { type Term, Terms } from './logic/terms.ts';
import { Checklist } from './report/checklist.ts';
import { Solver } from './search/solver.ts';
import { found, type SearchResult, unknown } from './search/theory.ts';
import { onlyDeclared } from './translate/declared.ts';
import { boundingTranslators } from './translate/translator.ts';
import type { Translator } from './translate/types.ts';
import type { Party, ProveOptions } from './types.ts';
import { writtenOut } from './written-out.ts';
import { Budget } from '../budget.ts';
import { requirePositive } from '../../support/options.ts';

const STEPS_FOR_A_SUBSCHEMA = 600;
const SHARE_FOR_FOLLOWING_WORK = 0.75;
/** Diagnosing a message costs about a step for each character of its JSON, up to this many. */
const MAX_STEPS_FOR_A_DIAGNOSIS = 100_000;

export interface ProofSide {
  party: Party;
  name: string;
  /** Of the schema alone. */
  checker: Checker;
  /** With the rules, where there are any. */
  ruled?: Checker;
  nodes: readonly SchemaNode[];
  /** The nodes at which an export lost meaning. */
  losses: ReadonlyMap<SchemaNode, Loss>;
}

function readSide(party: Party, name: string): ProofSide {
  const whole = within(`the schema of ${name}`, () => checkerOf(party));
  const checker = whole.rules ? createChecker({ ...party, rules: [] }) : whole;
  const nodes = [...reachableNodes(checker.root)];
  const lossAt = new Map<string, Loss>();
  // Of several at one place, any other reaches further than `presence`.
  for (const loss of party.losses ?? []) {
    if (loss.kind !== 'presence' || !lossAt.has(loss.path)) lossAt.set(loss.path, loss);
  }
  const losses = new Map<SchemaNode, Loss>();
  for (const node of nodes) {
    const loss = lossAt.get(node.pointer);
    if (loss) losses.set(node, loss);
  }
  // A loss that names no place could concern any.
  const placed = new Set(losses.values());
  const stray = [...lossAt.values()].find((loss) => !placed.has(loss));
  if (stray) losses.set(checker.root, stray);
  return { party, name, checker, ...(whole.rules && { ruled: whole }), nodes, losses };
}

/** A sender and a receiver, with the search that all questions about them share. */
export class SchemaPair {
  readonly sender: ProofSide;
  readonly receiver: ProofSide;
  readonly examples: readonly Json[];
  readonly terms: Terms;
  readonly solver: Solver;
  /** Gives all that a node may accept, whatever the exports lost. */
  readonly atMost: Translator;
  /** Gives what a node surely accepts. */
  readonly atLeast: Translator;
  readonly #steps: number;
  #declared: Term | undefined;
  #checklist: Checklist | undefined;

  constructor(sender: Party, receiver: Party, options: ProveOptions) {
    this.sender = readSide(sender, options.senderName ?? 'the sender');
    this.receiver = readSide(receiver, options.receiverName ?? 'the receiver');
    this.examples = options.examples ?? [];
    const size = this.sender.nodes.length + this.receiver.nodes.length;
    this.#steps = options.maxSteps ?? DEFAULT_STEPS + STEPS_FOR_A_SUBSCHEMA * size;
    requirePositive('maxSteps', this.#steps);
    this.terms = new Terms(new Budget(this.#steps));
    this.solver = new Solver(this.terms);
    const lossy = new Set([...this.sender.losses.keys(), ...this.receiver.losses.keys()]);
    [this.atMost, this.atLeast] = boundingTranslators(this.terms, lossy);
  }

  /** True of the messages that the sender's schema allows. */
  sent(declaredOnly: boolean): Term {
    const { root } = this.sender.checker;
    const allowed = this.atMost.termOf(root);
    if (!declaredOnly) return allowed;
    return (this.#declared ??= this.terms.and([
      allowed,
      onlyDeclared(this.atMost, root, this.sender.party.closesEmpty),
    ]));
  }

  /** The receiver's demands that no witness has failed so far. */
  get checklist(): Checklist {
    return (this.#checklist ??= new Checklist(this.atMost, this.receiver.checker.root));
  }

  /** Gives a piece of work that follows the verdict steps of its own. */
  refill(): void {
    this.terms.budget.refill(this.#steps * SHARE_FOR_FOLLOWING_WORK);
  }

  /** Looks for a message of which all the terms are true. */
  find(terms: () => Term[]): SearchResult {
    return attempt(() => {
      const outcome = this.solver.solve(this.terms.and(terms()));
      return outcome.status === 'found'
        ? found(writtenOut(outcome.value, this.terms.budget))
        : outcome;
    }, unknown);
  }

  /** What the receiver finds wrong with a message, by the real validator. Nothing unless the sender's schema allows it. */
  diagnose(message: Json): Finding[] {
    const { sender, receiver } = this;
    const options = { reader: receiver.name, values: true };
    return accepts(sender.checker.root, message) ? receiver.checker.check(message, options) : [];
  }

  payForDiagnosis(message: Json): void {
    this.terms.budget.spend(Math.min(JSON.stringify(message).length, MAX_STEPS_FOR_A_DIAGNOSIS));
  }
}
