import { parseUrl } from '../../support/http/client.ts';
import { InputError, messageOf } from '../../support/input-error.ts';
import { isObject, type JsonObject } from '../../support/json.ts';
import { refuseUnknownOptions } from '../../support/options.ts';
import type { ProviderState } from '../../contracts/pact/model.ts';
import { TIMED_OUT, withTimeout } from './timeout.ts';
import type { StateHandler, VerifyOptions } from './options.ts';
import { askServer, successfulBody } from './senders/http.ts';
import { wireBody } from './wire-body.ts';

type StateAction = 'setup' | 'teardown';

/** A provider state could not be set up or torn down. That says nothing of the sender's messages. */
export class StateError extends Error {}

/** Sets provider states up and tears them down, by their handlers or at the state URL. */
export class StateChanger {
  readonly #handlers: Map<string, StateHandler>;
  readonly #url: URL | undefined;
  readonly #headers: VerifyOptions['headers'];

  constructor({ stateHandlers = {}, stateUrl, headers }: VerifyOptions) {
    this.#url = stateUrl === undefined ? undefined : parseUrl('The state URL', stateUrl);
    this.#headers = headers;
    this.#handlers = new Map(Object.entries(stateHandlers));
    for (const [name, handler] of this.#handlers) {
      if (typeof handler === 'function') continue;
      refuseUnknownOptions(`The handler of "${name}"`, handler, ['setup', 'teardown']);
    }
  }

  /** Whether anything is done to set these up, beyond telling the sender of them. */
  handles(states: readonly ProviderState[]): boolean {
    return states.some(({ name }) => this.#url !== undefined || this.#handlers.has(name));
  }

  /** Sets the states up, runs `work` with the values that this gave, and tears each down whatever fails. */
  async during(
    [state, ...inner]: readonly ProviderState[],
    timeoutMs: number,
    work: (values: JsonObject) => Promise<void>,
    values: JsonObject = {},
  ): Promise<void> {
    if (!state) return work(values);
    const given = await this.#step(state, 'setup', timeoutMs);
    try {
      await this.during(inner, timeoutMs, work, {
        ...values,
        ...(isObject(given) && (given as JsonObject)),
      });
    } finally {
      await this.#step(state, 'teardown', timeoutMs);
    }
  }

  async #step(state: ProviderState, action: StateAction, timeoutMs: number): Promise<unknown> {
    try {
      const result = await withTimeout(timeoutMs, ({ signal }) =>
        this.#change(state, action, signal),
      );
      if (result === TIMED_OUT) throw new Error(`It took more than ${timeoutMs} ms.`);
      return result;
    } catch (error) {
      if (error instanceof InputError) throw error;
      throw new StateError(`the ${action} of "${state.name}" failed: ${messageOf(error)}`);
    }
  }

  async #change(state: ProviderState, action: StateAction, signal: AbortSignal): Promise<unknown> {
    const { name, params = {} } = state;
    const handler = this.#handlers.get(name);
    if (typeof handler === 'function') return action === 'setup' ? handler(params) : undefined;
    if (handler) return handler[action]?.(params);
    if (!this.#url) return undefined;
    const body = JSON.stringify({ state: name, params, action });
    const response = await askServer(this.#url, { headers: this.#headers, body, signal });
    const answer = wireBody({ bytes: await successfulBody(response) });
    return 'body' in answer ? answer.body : undefined;
  }
}
