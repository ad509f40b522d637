export const MAX_NAME_LENGTH = 255;

/** Not blank, `.` or `..`, and with no control character, so that it fits in a URL. */
export const NAME = /^(?!\.\.?$)(?=.*\S)[^\p{Cc}\p{Cs}]+$/su;

export const isBrokerName = (name: string): boolean =>
  name.length <= MAX_NAME_LENGTH && NAME.test(name);
