// A tool's namespace shows only in a call. Until then, a contract for `crm.quote` may be for `quote`.

import type { AgentAdapter } from './agent-checks.ts';
import { namesOf } from '../contracts-by-name.ts';

const unsettled = new WeakMap<AgentAdapter, { names: string[]; presumed: string[] }>();

const isOf = (tool: string) => (name: string) => name.endsWith(`.${tool}`);

/** As `requireUse`, for names that may have a namespace. */
export function requireUseOf(adapter: AgentAdapter, names: string[]): void {
  const given = namesOf(adapter.options.contracts ?? []);
  const presumed = given.filter((each) => names.some((name) => isOf(name)(each)));
  adapter.requireUse([...names, ...presumed]);
  if (presumed.length > 0) unsettled.set(adapter, { names, presumed });
}

/** The tool was called without a namespace. Throws if that leaves a contract with nothing to cover. */
export function denyNamespace(adapter: AgentAdapter, tool: string): void {
  const { names = [], presumed = [] } = unsettled.get(adapter) ?? {};
  if (!presumed.some(isOf(tool)) || names.filter((name) => name === tool).length > 1) return;
  adapter.requireUse([...names, ...presumed.filter((name) => !isOf(tool)(name))]);
}
