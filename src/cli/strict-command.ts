import { isDeepStrictEqual } from 'node:util';
import { Command, type Option, type ParseOptionsResult } from 'commander';
import { OrderedOption } from './options.ts';

/** Whether a flag's new value still holds the earlier one: it is the same, or a list has grown. */
function keeps(earlier: unknown, value: unknown): boolean {
  const isList = Array.isArray(earlier) && Array.isArray(value);
  return isDeepStrictEqual(earlier, isList ? value.slice(0, earlier.length) : value);
}

/** A command that drops no flag, and that names a misspelt one. */
export class StrictCommand extends Command {
  /** What the command line has said so far, by the name of each setting. */
  readonly #given = new Map<string, { flag: string; value: unknown }>();

  override createCommand(name?: string): Command {
    return new StrictCommand(name);
  }

  /** Commander would keep only the last of a repeated flag. */
  override addOption(option: Option): this {
    super.addOption(option);
    // A switch has no value to lose, and `--no-x` is there to take `--x` back.
    if (option instanceof OrderedOption || !(option.required || option.optional)) return this;
    return this.on(`option:${option.name()}`, () => this.#refuseIfDropped(option));
  }

  /** Commander would answer `--shema` by asking for `--schema`, and not by naming the misspelling. */
  override parseOptions(argv: string[]): ParseOptionsResult {
    const parsed = super.parseOptions(argv);
    if (parsed.unknown.length > 0 && this.commands.length === 0) {
      for (const option of this.options) option.makeOptionMandatory(false);
    }
    return parsed;
  }

  #refuseIfDropped(option: Option): void {
    const name = option.attributeName();
    const [flag, value] = [option.long ?? option.flags, this.getOptionValue(name) as unknown];
    const above = this.parent instanceof StrictCommand ? this.parent.#given.get(name) : undefined;
    const earlier = this.#given.get(name) ?? above;
    if (earlier && !keeps(earlier.value, value)) {
      // The values are not shown, since they may be secrets.
      const clash =
        earlier.flag === flag
          ? `${flag} is given twice, with different values`
          : `${earlier.flag} and ${flag} disagree`;
      this.error(`error: ${clash}. Give one.`);
    }
    this.#given.set(name, { flag, value });
  }
}
