// Times are ISO 8601 text in UTC, which sorts as they do.

export const now = (): string => new Date().toISOString();

export const secondsFromNow = (seconds: number): string =>
  new Date(Math.max(0, Date.now() + seconds * 1000)).toISOString();

export const daysFromNow = (days: number): string => secondsFromNow(days * 86_400);

export const daysAgo = (days: number): string => daysFromNow(-days);
