// A mask swaps each character for one of its own class. The masker and the checks of masked values
// both go by the classes here.

export const DIGITS = '0123456789';
export const LOWER = 'abcdefghijklmnopqrstuvwxyz';
export const UPPER = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';
/** Swapped only in a value that has few letters and digits. Other punctuation always stays. */
export const SYMBOLS = '!#$%&*?^~';

export const ASCII_CLASSES = [DIGITS, LOWER, UPPER, SYMBOLS];

/** Any character beyond ASCII that is no space. They are one class. */
export const FOREIGN = /[^\0-\x7f\s]/u;

export const classOf = (character: string): string | undefined =>
  ASCII_CLASSES.find((members) => members.includes(character));

/** The same for a text and for its mask. */
export const shapeOf = (text: string): string =>
  Array.from(text, (each) => classOf(each)?.[0] ?? (FOREIGN.test(each) ? 'é' : each)).join('');
