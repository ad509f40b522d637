/** The exit status of every command. `broken` wins over `undecided`. */
const EXIT = { holds: 0, broken: 1, couldNotRun: 2, undecided: 3 } as const;

export type Ending = keyof typeof EXIT;

export interface JsonFlag {
  json?: boolean;
}

let hasFinished = false;

/** Ends a command: prints its result, as one JSON document or as text, and sets the exit status. */
export function finish(
  outcome: Ending,
  { json }: JsonFlag,
  result: unknown,
  render: () => string,
): void {
  process.stdout.write(`${json ? JSON.stringify(result, null, 2) : render()}\n`);
  process.exitCode = EXIT[outcome];
  hasFinished = true;
}

/** Ends a command that could not run. Whoever asked for JSON still gets one document. */
export function giveUp(error: string): void {
  const end = process.argv.indexOf('--');
  const json = process.argv.slice(0, end < 0 ? undefined : end).includes('--json');
  if (json && !hasFinished) finish('couldNotRun', { json }, { ok: false, error }, () => error);
  process.exitCode = EXIT.couldNotRun;
}

/** A remark for the person at the terminal, kept off standard output. */
export function note(text: string): void {
  process.stderr.write(`${text}\n`);
}
