import type { Version } from '../model.ts';
import type { MatrixQuery } from './matrix-query.ts';
import type { MatrixVerdict } from './verdict.ts';
import { printable } from '../../../support/text.ts';
import { nameOf } from './judge-row.ts';

/** Adds a warning for each counterpart that stands in the way and is there only by a reservation. */
export function withReservationNotices(
  verdict: MatrixVerdict,
  { selectors, environment }: MatrixQuery,
): MatrixVerdict {
  const isAsked = ({ pacticipant, number }: Version): boolean =>
    selectors.some(
      (each) => each.pacticipant === pacticipant && (each.version ?? number) === number,
    );
  const texts = verdict.rows
    .filter(({ evidence, isIgnored }) => evidence.answer !== 'yes' && !isIgnored)
    .flatMap(({ consumer, provider }) => (provider ? [consumer, provider] : [consumer]))
    .flatMap((version) => {
      const until = version.environments.find(({ name }) => name === environment)?.reservedUntil;
      if (until === undefined || isAsked(version)) return [];
      return `${nameOf(version)} is being deployed to ${environment}: it is reserved there until ${until}. If that deployment has failed, end it with agent-pact cancel-reservation.`;
    });
  const added = [...new Set(texts)].map((text) => ({
    type: 'warning' as const,
    text: printable(text),
  }));
  return { ...verdict, notices: [...verdict.notices, ...added] };
}
