import { promptsOf, readerOf, receivedPart } from '../../protocol/kept-samples.ts';
import { receivedRoute } from '../../../contracts/pact/directions.ts';
import type { Interaction, Part } from '../../../contracts/pact/model.ts';
import { canonicalHash } from '../../../support/canonical.ts';
import type { Route } from '../../../model/route.ts';

/** What the decisions need to know of an interaction. */
export interface InteractionOutline {
  /** As users name it: a message's route, or the route of a call's request. */
  route: Route;
  /** The route on which the consumer receives. */
  received: Route;
  description: string;
  states: string[];
  /** What it expects that no schema speaks of, so that only a test can show it. */
  beyondSchemas?: string;
  /** `verify` calls such a tool only when it is named. */
  isMcpTool?: boolean;
  /** A hash of what it accepts on `received`. Examples have no part in it. */
  accepts: string;
  /** A hash of all that decides the verdict of a run: what the sender is asked, and what must come. */
  runHash: string;
  /**
   * The `promptOf` each set of samples that it needs: one for a message, and one for each request
   * of a call. Absent where only the stock verifier can judge it.
   */
  prompts?: string[];
  /** Its key among the `rejections` of a set. */
  reader?: string;
  /** Whether the receiver may have code of its own that rejects what the schema accepts. */
  isLossy: boolean;
}

function hashesOf(
  interaction: Interaction,
): Pick<InteractionOutline, 'accepts' | 'runHash' | 'prompts'> {
  if (interaction.origin === 'stock') {
    const { _id, ...source } = interaction.source;
    const hash = canonicalHash(source);
    return { accepts: hash, runHash: hash };
  }
  const { expected, metadataSchema } = receivedPart(interaction);
  const [accepts, prompts] = [canonicalHash([expected]), promptsOf(interaction)];
  const request = interaction.kind === 'message' ? undefined : interaction.request.expected;
  const transport = interaction.kind === 'call' ? interaction.transport : undefined;
  const runHash = canonicalHash([accepts, metadataSchema, prompts, request, transport]);
  return { accepts, runHash, prompts };
}

const hasMetadata = ({ metadata, metadataSchema }: Part): boolean =>
  metadataSchema !== undefined || Object.keys(metadata).length > 0;

function beyondSchemas(interaction: Interaction): string | undefined {
  if (interaction.origin === 'stock') return 'a message that has no schema';
  if (interaction.states.length > 0) return 'a provider state';
  if (interaction.kind === 'http') return 'an HTTP method, path and status';
  const parts =
    interaction.kind === 'call'
      ? [interaction.request, interaction.response]
      : [interaction.message];
  return parts.some(hasMetadata) ? 'metadata' : undefined;
}

export function outlineOf(interaction: Interaction): InteractionOutline {
  const { consumer, provider, type, description, states, kind } = interaction;
  const received = receivedRoute(interaction);
  return {
    route: kind === 'message' ? received : { from: consumer, to: provider, type },
    received,
    description,
    states: states.map(({ name }) => name),
    beyondSchemas: beyondSchemas(interaction),
    isMcpTool: kind === 'call' && interaction.transport?.protocol === 'mcp',
    ...hashesOf(interaction),
    reader: readerOf(interaction),
    isLossy: !!receivedPart(interaction).expected?.losses?.length,
  };
}
