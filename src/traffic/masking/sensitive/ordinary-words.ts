const wordsOf = (...lines: string[]): ReadonlySet<string> => new Set(lines.join(' ').split(' '));

/** Words that hold a sentence or a command line together. A value has ended before one of them. */
const GRAMMAR = wordsOf(
  'a an the this that these those your our their his her its it i you we they he she there here',
  'and or but so if then when while because since until unless as than which who what where how why',
  'is are was were be been has have had do does did will would can cannot could may must should',
  'in on at to of for from with without by via into about after before over under per like',
  'not no never now too very also still only just all any some each both please thanks',
  'npm npx pnpm yarn node python python3 pip uv go java make docker kubectl psql pg_dump mysql curl sh bash',
);

/** What people say about a credential, and what programs write in the place of one. */
const COMMENTS = wordsOf(
  'wrong incorrect correct right invalid valid bad good fine ok okay weak strong long short simple',
  'easy hard safe unsafe secure insecure private public unique same different similar new old blank',
  'empty unknown optional mandatory necessary important sensitive confidential temporary random',
  'set unset reset sent shown hidden given kept lost stolen forgotten broken written known gone done',
  'below above ready due case out up down again enough mine yours key present absent active inactive',
  'see use enter type ask check click contact choose leave keep get run try none n/a na tbd todo',
  'minimum maximum min max one something nothing whatever always often already error yes on off',
  'null nil undefined true false str string bytes int integer number bool boolean text varchar',
  'object secretstr await async function lambda basic bearer digest oauth oauth2 include omit',
  'same-origin case-sensitive read-only base64 sha256 bcrypt argon2',
  'manager authentication login help security settings policy recovery field prompt protection',
);

export const isGrammar = (word: string): boolean => GRAMMAR.has(word.toLowerCase());

export const isComment = (word: string): boolean => COMMENTS.has(word.toLowerCase());

/** "expired", "missing", "securely" and "unavailable" describe a password; they are not one. */
export const isDescription = (word: string): boolean =>
  /^[a-z-]{2,}(?:ed|ing|ly|[ai]ble|ive|less|ful|ous|ent|ant|al)$/i.test(word);
