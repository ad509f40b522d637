import { isThenable } from '../../support/eventually.ts';
import { InputError } from '../../support/input-error.ts';
import type { McpTransport } from '../../checks/verify/mcp/transport.ts';
import { asName, asObject } from '../../protocols/fields.ts';
import { CANCELLED } from '../../protocols/mcp.ts';
import type { End } from '../adapter.ts';
import type { RpcMessage } from './lister.ts';
import { type McpGuardOptions, Relay } from './relay.ts';
import { overriding } from '../overriding.ts';

type Listener = (message: RpcMessage, extra?: unknown) => void;

/** A server of either major of the SDK. */
interface Connectable {
  connect(transport: never): Promise<void>;
}

const isConnectable = (target: unknown): target is Connectable => 'connect' in asObject(target);

function guardTransport<Transport extends McpTransport>(
  transport: Transport,
  end: End,
  options: McpGuardOptions,
): Transport {
  // A client in its place would be handed back, and its calls would go unguarded.
  if (typeof asObject(transport).send !== 'function') {
    throw new InputError(`An MCP guard needs the transport that the ${end} connects with.`);
  }
  const relay = new Relay(end, options, () => asName(asObject(transport).sessionId));
  const write = (message: RpcMessage, how?: unknown): Promise<void> =>
    transport.send(message as never, how as never);
  const listeners = {
    send: end === 'server' ? sendAsServer : sendAsClient,
    onmessage: transport.onmessage as Listener | undefined,
    onclose: transport.onclose,
  };

  async function sendAsServer(message: RpcMessage, how?: unknown): Promise<void> {
    await relay.fromServer(message, (passed) => write(passed, how));
  }

  async function sendAsClient(message: RpcMessage, how?: unknown): Promise<void> {
    // A response has the id of the server's request, which may equal that of a call.
    const id = message.method === undefined ? undefined : message.id;
    // Since 2026-07-28 a call over HTTP is cancelled by closing it.
    const { requestSignal } = asObject(how);
    if (requestSignal instanceof AbortSignal)
      requestSignal.addEventListener('abort', () => relay.giveUp(id, CANCELLED));
    try {
      const onward = (passed: RpcMessage): Promise<void> => write(passed, how);
      await relay.fromClient(message, onward, (refusal) => listeners.onmessage?.(refusal), write);
    } catch (error) {
      relay.giveUp(id, error);
      throw error;
    }
  }

  function onmessage(message: RpcMessage, extra?: unknown): void {
    const onward = (passed: RpcMessage): void => listeners.onmessage?.(passed, extra);
    const done =
      end === 'server'
        ? relay.fromClient(message, onward, write)
        : relay.fromServer(message, onward);
    if (isThenable(done)) done.then(undefined, (error: Error) => transport.onerror?.(error));
  }

  function onclose(): void {
    listeners.onclose?.();
    relay.close();
  }

  const interceptors = { onmessage, onclose };
  if (listeners.onmessage) transport.onmessage = onmessage;
  transport.onclose = onclose;

  return overriding(transport, listeners, (target, key, value: unknown) => {
    if (key !== 'onmessage' && key !== 'onclose') return Reflect.set(target, key, value);
    // Some transports hold messages back until somebody listens.
    return (
      Reflect.set(listeners, key, value) && Reflect.set(target, key, value && interceptors[key])
    );
  });
}

/** Checks and records the tool calls of the client that connects through this transport. */
export function guardClient<Transport extends McpTransport>(
  transport: Transport,
  options: McpGuardOptions = {},
): Transport {
  return guardTransport(transport, 'client', options);
}

/**
 * Checks and records the tool calls of a server. Give it the server's transport or, where the SDK
 * makes the transports, the server itself.
 */
export function guardServer<Target extends McpTransport | Connectable>(
  target: Target,
  options: McpGuardOptions = {},
): Target {
  if (!isConnectable(target))
    return guardTransport(target as Target & McpTransport, 'server', options);
  const connect = target.connect.bind(target);
  target.connect = (transport: never) => connect(guardTransport(transport, 'server', options));
  return target;
}
