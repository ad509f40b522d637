// Parts of patterns for dates and times.

const DAY_OF_ANY_YEAR = String.raw`(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)`;
const LEAP_YEAR = String.raw`(?:\d\d(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)`;

/** A day that exists, as YYYY-MM-DD. */
export const CALENDAR_DATE = String.raw`(?:\d{4}-${DAY_OF_ANY_YEAR}|${LEAP_YEAR}-02-29)`;
export const HOUR = String.raw`(?:[01]\d|2[0-3])`;
