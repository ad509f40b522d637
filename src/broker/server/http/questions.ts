// The questions that are asked by a path. Each has an answer in JSON, and a badge.

import type { MatrixQuery } from '../decisions/matrix-query.ts';
import { PACTICIPANT } from './patterns.ts';

export type QuestionNames = Record<'pacticipant' | 'branch' | 'tag' | 'to' | 'environment', string>;

interface PathQuestion {
  path: string;
  label: (names: QuestionNames) => string;
  query: (names: QuestionNames) => MatrixQuery;
}

export const PATH_QUESTIONS: PathQuestion[] = [
  {
    path: `${PACTICIPANT}/branches/:branch/latest-version/can-i-deploy/to-environment/:environment`,
    label: ({ branch, environment }) => `can-i-deploy ${branch} to ${environment}`,
    query: ({ pacticipant, branch, environment }) => ({
      selectors: [{ pacticipant, branch, latest: true }],
      environment,
    }),
  },
  {
    path: `${PACTICIPANT}/latest-version/:tag/can-i-deploy/to/:to`,
    label: ({ tag, to }) => `can-i-deploy ${tag} to ${to}`,
    query: ({ pacticipant, tag, to }) => ({
      selectors: [{ pacticipant, tag, latest: true }],
      tag: to,
      latest: true,
    }),
  },
  {
    path: `${PACTICIPANT}/main-branch/can-i-merge`,
    label: () => 'can-i-merge',
    query: ({ pacticipant }) => ({
      selectors: [{ pacticipant, mainBranch: true, latest: true }],
      mainBranch: true,
      latest: true,
    }),
  },
];
