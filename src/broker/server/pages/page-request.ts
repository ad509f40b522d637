import type { Env } from '../http/context.ts';

export type Query = Partial<Record<string, string>>;

/** One request for a page. */
export type PageRequest = Env['Variables'] & {
  /** Its name below `/ui/`. Empty for the fleet. */
  page: string;
  /** A page that falls back to another environment enters it here, so that its links keep it. */
  query: Query;
};

/** Pages link to one another by relative addresses, so that they work below any path. */
export function pageUrl(page: string, query: Query = {}): string {
  const given = Object.entries(query).filter(
    (entry): entry is [string, string] => entry[1] !== undefined,
  );
  return `./${page}${given.length > 0 ? `?${new URLSearchParams(given).toString()}` : ''}`;
}

/** The same page, with some of its parameters changed. */
export const sameBut = ({ page, query }: PageRequest, changes: Query): string =>
  pageUrl(page, { ...query, ...changes });

/** Another page, in the environment that the visitor has chosen. */
export const urlOf = (
  { query: { environment } }: PageRequest,
  page: string,
  query: Query = {},
): string => pageUrl(page, { ...query, environment });

/** Whether each word of the visitor's search occurs in one of some texts. */
export function searchOf({ query: { q = '' } }: PageRequest): (texts: unknown[]) => boolean {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  return (texts) => {
    const all = words.length > 0 ? texts.join(' ').toLowerCase() : '';
    return words.every((word) => all.includes(word));
  };
}
