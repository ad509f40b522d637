import type { Interaction } from '../../../contracts/pact/model.ts';
import { schemaMessage } from '../../../contracts/schema-message.ts';
import { atRoot, type Finding } from '../../../model/finding.ts';
import type { McpTool } from '../../../protocols/mcp-tools.ts';
import { checkerOf } from '../../../schema/checker.ts';
import { valueAt } from '../../../support/pointer.ts';
import { type Variant, variantsOf } from '../../expect/variants.ts';
import { excerpt } from './rpc-exchange.ts';

/** How the SDKs for TypeScript and Python word arguments that their own validation refuses. */
const REFUSED_ARGUMENTS = /validation error|invalid (arguments|param)/i;

/** The pact's examples with one place changed, as far as the client may send and the tool's schema allows. */
export async function requestVariants(interaction: Interaction, tool: McpTool): Promise<Variant[]> {
  if (interaction.kind !== 'call' || !interaction.request.expected) return [];
  const { expected, examples } = interaction.request;
  const allowed = checkerOf({ schema: tool.inputSchema });
  const isRefused = ({ body }: Variant): boolean => allowed.check(body).length > 0;
  const variants: Variant[] = [];
  const made = variantsOf(schemaMessage(tool.name, expected), examples, isRefused, []);
  for await (const { variant } of made) variants.push(variant);
  return variants;
}

/** A text that we made up may name nothing that exists, and a tool is right to say so. */
function mayBeRightlyRefused({ kind, body, path }: Variant, words: string): boolean {
  const isMadeUp = kind !== 'enum' && typeof valueAt(body, path) === 'string';
  return isMadeUp && !REFUSED_ARGUMENTS.test(words);
}

export function rejectedVariant(variant: Variant, words: string): Finding {
  const finding = atRoot(
    'rejected-variant',
    `was not made for ${variant.name}, which the tool's inputSchema allows: ${excerpt(words)}`,
    'Have the tool take it, or state the rule in its inputSchema.',
  );
  const severity = mayBeRightlyRefused(variant, words) ? 'warning' : 'error';
  return { ...finding, severity, path: variant.path };
}
