/** Ends a piece of work that costs too much. The message reads on from "could not be proved:". */
export class TooCostly extends Error {}

/** Counts work in steps, so that an answer does not depend on the speed of the machine. */
export class Budget {
  #left: number;
  readonly #reason: string;

  constructor(steps: number, reason = 'the search ran out of steps') {
    this.#left = steps;
    this.#reason = reason;
  }

  get left(): number {
    return this.#left;
  }

  spend(steps: number): void {
    if ((this.#left -= steps) < 0) throw new TooCostly(this.#reason);
  }

  refill(steps: number): void {
    this.#left = steps;
  }
}
