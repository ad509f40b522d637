/** Commits as git abbreviates them, for text that is read and not run. */
export const shortCommits = (text: string): string =>
  text.replace(/(?<![\w/])([\da-f]{7})[\da-f]{33}(?![\w/])/g, '$1');
