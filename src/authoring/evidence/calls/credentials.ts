import { InputError } from '../../../support/input-error.ts';
import { didYouMean } from '../../../support/resemblance.ts';
import { isCredentialName } from '../../../traffic/masking/credentials.ts';
import type { ApiReference, AuthScheme, Operation } from '../reference/types.ts';

export interface Credential extends AuthScheme {
  value: string;
}

/** Reads the environment for the probes. */
export class Credentials {
  /** Every value that was read, so that none is ever shown. */
  readonly secrets = new Set<string>();
  readonly #schemes: ReadonlyMap<string, AuthScheme>;
  readonly #variables: ReadonlyMap<string, string>;

  constructor({ auth }: ApiReference, variables: Readonly<Record<string, string>>) {
    this.#schemes = new Map(Object.entries(auth));
    this.#variables = new Map(Object.entries(variables));
    for (const [scheme, variable] of this.#variables) {
      // Neither is repeated in a mistake, since it may be the credential itself.
      if (!this.#schemes.has(scheme)) {
        const names = [...this.#schemes.keys()];
        const hint = didYouMean(scheme, names) || ` It has ${names.join(', ') || 'none'}.`;
        throw new InputError(`auth names a security scheme that the document lacks.${hint}`);
      }
      if (!/^[A-Z_][A-Z\d_]*$/.test(variable)) {
        throw new InputError(
          `auth for ${scheme} must be the name of an environment variable, in capitals, not its value.`,
        );
      }
    }
  }

  /** The variables that an operation's first way to log in would read. */
  variablesFor({ auth = [] }: Operation): string[] {
    return (auth.find(({ length }) => length > 0) ?? []).map((name) => this.#variableOf(name));
  }

  /** Those of the first alternative that the environment can serve. */
  forOperation({ auth = [] }: Operation): Credential[] {
    const isSet = (name: string): boolean => !!process.env[this.#variableOf(name)];
    const served = auth.find((names) => names.length > 0 && names.every(isSet)) ?? [];
    return served.flatMap((name) => {
      const scheme = this.#schemes.get(name);
      if (!scheme) return [];
      const secret = this.#read(this.#variableOf(name));
      const token = scheme.prefix === 'Basic' ? Buffer.from(secret).toString('base64') : secret;
      this.secrets.add(token);
      return { ...scheme, value: scheme.prefix ? `${scheme.prefix} ${token}` : token };
    });
  }

  /** A probe's header, with each `${NAME}` replaced from the environment. */
  expand(header: string, value: string): string {
    const expanded = value.replace(/\$\{(\w+)\}/g, (_, name: string) => this.#read(name));
    if (expanded !== value || !isCredentialName(header)) return expanded;
    throw new InputError(`holds a credential in ${header}. Write \${NAME} to read a variable.`);
  }

  #variableOf(scheme: string): string {
    const fallback = `AGENT_PACT_AUTH_${scheme.replace(/\W/g, '_').toUpperCase()}`;
    return this.#variables.get(scheme) ?? fallback;
  }

  #read(variable: string): string {
    const value = process.env[variable]?.trim();
    if (!value) throw new InputError(`needs the environment variable ${variable}.`);
    this.secrets.add(value);
    return value;
  }
}
