import { join } from 'node:path';
import { quoted } from '../../../support/shell.ts';
import { isPython, type Project, textIn } from './project.ts';
import { slashedPath } from '../../../support/files/file-name.ts';

/** What the jobs run, on any CI system. */
interface Steps {
  /** The project's folder within its repository. Empty at the root. */
  place: string;
  install: string;
  /** The arguments of `pip install`. Empty where no Python is needed. */
  pip: string;
  test: string;
}

const INSTALL = {
  npm: 'npm ci',
  pnpm: 'corepack enable && pnpm install --frozen-lockfile',
  yarn: 'corepack enable && yarn install --frozen-lockfile',
};

/** Text that may hold a folder's name, as a YAML scalar. */
const scalar = (text: string): string =>
  /^\w[\w &./=*-]*$/.test(text) ? text : JSON.stringify(text);

/** Keeps apart the files and jobs of several projects in one repository. */
const suffixOf = (place: string): string => place && `-${place.replace(/[^\w.-]+/g, '-')}`;

/** By this a later run finds its comment, and updates it. */
const markOf = (place: string): string => `<!-- agent-pact${suffixOf(place)} -->`;

const pythonSteps = (pip: string): string => `
      - uses: actions/setup-python@v5
        with:
          python-version: '3.13'
      - run: pip install ${pip}`;

const GITLAB_PYTHON =
  'apt-get update && apt-get install -y python3-venv && python3 -m venv /tmp/venv && . /tmp/venv/bin/activate';

const ASK = 'npx agent-pact can-i-deploy --agents "$AGENT" --to-environment production';
// With the order, as the gate asks. Otherwise the comment could say yes to what the gate will stop.
const ASK_FOR_COMMENT = `${ASK} --order order.txt --dry-run --markdown comment.md`;
const ASK_AND_RESERVE = `${ASK} --reserve --order order.txt --retry-while-unknown 30`;

const githubWorkflow = ({
  place,
  install,
  pip,
  test,
}: Steps): string => `# Without a broker this runs the tests. With one, set in the repository:
#   the variables PACT_BROKER_BASE_URL and AGENT, and the secret PACT_BROKER_TOKEN.
# AGENT is the agent's name, or the names of several with commas between them.
# With agent-pact trust-repository, add id-token: write to both permissions below, in place of the secret.
# See docs/broker/deploying.md in the agent-pact package.
name: ${scalar(place ? `Contracts of ${place}` : 'Contracts')}

on:
  push:
    branches: ['**']
  pull_request:
    types: [opened, reopened]
  # The broker's webhooks, when a version of this agent has a new pact to verify, or a sender's new
  # samples to validate.
  repository_dispatch:
    types: [verify, validate]

permissions:
  contents: read
${place && `\ndefaults:\n  run:\n    working-directory: ${JSON.stringify(place)}\n`}
env:
  AGENT: \${{ vars.AGENT }}
  PACT_BROKER_BASE_URL: \${{ vars.PACT_BROKER_BASE_URL }}

jobs:
  test:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          ref: \${{ github.event.client_payload.sha }}
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: ${scalar(install)}${pip && pythonSteps(pip)}

      # For a sender that is a command, a URL or an MCP server, add to this step:
      #   npx agent-pact verify --sender NAME --command '...'
      # A webhook names the version that was checked out. That version keeps the branch that it has.
      - name: Write this agent's pacts, validate its senders' samples, and verify its receivers' pacts
        env:
          PACT_BROKER_TOKEN: \${{ secrets.PACT_BROKER_TOKEN }}
          PACT_BROKER_PUBLISH_VERIFICATION_RESULTS: 'true'
          AGENT_PACT_APP_VERSION: \${{ github.event.client_payload.sha }}
          AGENT_PACT_PACT_URL: \${{ github.event.client_payload.pact }}
          AGENT_PACT_SENDER: \${{ github.event.client_payload.sender }}
          AGENT_PACT_SENDER_VERSION: \${{ github.event.client_payload.sender_version }}
        run: |
          ${test}

      - name: Publish its pacts and schemas
        if: vars.PACT_BROKER_BASE_URL != '' && github.event_name == 'push'
        env:
          PACT_BROKER_TOKEN: \${{ secrets.PACT_BROKER_TOKEN }}
        run: npx agent-pact publish --agents "$AGENT"

  comment:
    needs: test
    # A fork's pull request has no access to the broker.
    if: >-
      !cancelled() && vars.PACT_BROKER_BASE_URL != '' && !github.event.pull_request.head.repo.fork &&
      github.event_name != 'repository_dispatch' &&
      github.ref_name != github.event.repository.default_branch
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with:
          ref: \${{ github.event.pull_request.head.sha }}
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: ${scalar(install)}
      - name: Could it be deployed?
        env:
          PACT_BROKER_TOKEN: \${{ secrets.PACT_BROKER_TOKEN }}
          AGENT_PACT_APP_VERSION: \${{ github.event.pull_request.head.sha }}
        run: ${ASK_FOR_COMMENT}
      - name: Say so on the pull request, in one comment that is kept up to date
        env:
          GH_TOKEN: \${{ github.token }}
          BRANCH: \${{ github.head_ref || github.ref_name }}
          MARK: '${markOf(place)}'
        run: |
          echo "$MARK" >> comment.md
          issues="repos/$GITHUB_REPOSITORY/issues"
          for number in $(gh pr list --head "$BRANCH" --json number,isCrossRepository --jq '.[] | select(.isCrossRepository | not) | .number'); do
            id=$(gh api --paginate "$issues/$number/comments" --jq '.[] | select(.user.type == "Bot" and (.body | contains(env.MARK))) | .id' | tail -n 1)
            if [ -n "$id" ]; then
              gh api --silent --method PATCH "$issues/comments/$id" --field body=@comment.md
            else
              gh api --silent "$issues/$number/comments" --field body=@comment.md
            fi
          done

  deploy:
    needs: test
    if: >-
      vars.PACT_BROKER_BASE_URL != '' && github.event_name == 'push' &&
      github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    concurrency: production
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: ${scalar(install)}

      # A yes counts as live from now on, so that no other agent's pipeline overlooks it. It lapses
      # after an hour: add --reserve-for if you need longer. A stock Pact Broker cannot reserve.
      - name: Can it run beside what is in production?
        env:
          PACT_BROKER_TOKEN: \${{ secrets.PACT_BROKER_TOKEN }}
        run: ${ASK_AND_RESERVE}

      # Put your own deployment in place of npm run deploy. It gets one agent at a time in AGENT,
      # and must fail if nothing was deployed.
      - id: deploy
        name: Deploy in a safe order, and tell the broker what is live
        env:
          PACT_BROKER_TOKEN: \${{ secrets.PACT_BROKER_TOKEN }}
        run: |
          while read -r agent <&3; do
            env -u PACT_BROKER_TOKEN AGENT="$agent" npm run deploy
            npx agent-pact record-deployment --agent "$agent" --environment production
          done 3< order.txt

      - name: Give up the reservation
        if: always() && (steps.deploy.outcome == 'failure' || steps.deploy.outcome == 'cancelled')
        env:
          PACT_BROKER_TOKEN: \${{ secrets.PACT_BROKER_TOKEN }}
        run: npx agent-pact cancel-reservation --agents "$AGENT" --environment production
`;

function gitlabJobs({ place, install, pip, test }: Steps, stage: string): string {
  const suffix = suffixOf(place);
  const enter = `cd "$CI_PROJECT_DIR"${place && `/${quoted(place)}`}`;
  const lines = (...commands: string[]): string =>
    commands.map((command) => `    - ${scalar(command)}`).join('\n');
  return `# Without a broker this runs the tests. With one, set the CI/CD variables PACT_BROKER_BASE_URL,
# AGENT (the agent's name, or several with commas) and, masked, PACT_BROKER_TOKEN. For comments on
# merge requests, also set GITLAB_TOKEN, with the scope api. See docs/broker/deploying.md in the agent-pact package.
# With agent-pact trust-repository, add this to both jobs, in place of PACT_BROKER_TOKEN:
#   id_tokens: { AGENT_PACT_ID_TOKEN: { aud: $PACT_BROKER_BASE_URL } }
${scalar(`contracts${suffix}`)}:
  stage: ${stage}
  image: node:22
  variables:
    PACT_BROKER_PUBLISH_VERIFICATION_RESULTS: 'true'
  before_script:
${lines(enter, install, ...(pip ? [GITLAB_PYTHON, `pip install ${pip}`] : []))}
  script:
${lines(test)}
    - if [ -n "$PACT_BROKER_BASE_URL" ]; then npx agent-pact publish --agents "$AGENT"; fi
    - |
      if [ -n "$PACT_BROKER_BASE_URL" ] && [ -n "$GITLAB_TOKEN" ] && [ -n "$CI_OPEN_MERGE_REQUESTS" ]; then
        ${ASK_FOR_COMMENT}
        export MARK='${markOf(place)}'
        echo "$MARK" >> comment.md
        api() { curl --silent --show-error --fail --header "PRIVATE-TOKEN: $GITLAB_TOKEN" "$@"; }
        for request in $(echo "$CI_OPEN_MERGE_REQUESTS" | tr , ' '); do
          project=$(echo "\${request%!*}" | sed 's|/|%2F|g')
          notes="$CI_API_V4_URL/projects/$project/merge_requests/\${request##*!}/notes"
          id=$(api "$notes?per_page=100" | node -p 'JSON.parse(fs.readFileSync(0)).find((note) => note.body.trimEnd().endsWith(process.env.MARK))?.id ?? ""')
          if [ -n "$id" ]; then
            api --request PUT --data-urlencode body@comment.md "$notes/$id" > /dev/null
          else
            api --data-urlencode body@comment.md "$notes" > /dev/null
          fi
        done
      fi

# Let the job that deploys extend this one. Its image needs Node. Put your own deployment in place of
# npm run deploy. It gets one agent at a time in AGENT, and must fail if nothing was deployed.
${JSON.stringify(`.contracts-gate${suffix}`)}:
  image: node:22
  resource_group: production
  before_script:
${lines(enter, install)}
    - ${ASK_AND_RESERVE}
  script:
    - |
      while read -r agent <&3; do
        AGENT="$agent" npm run deploy
        npx agent-pact record-deployment --agent "$agent" --environment production
      done 3< order.txt
  after_script:
${lines(enter)}
    - |
      if [ "$CI_JOB_STATUS" = success ]; then
        npx agent-pact record-deployment --agents "$AGENT" --environment production
      else
        npx agent-pact cancel-reservation --agents "$AGENT" --environment production
      fi
`;
}

function installCommand({ folder, installFolder = folder, packageManager }: Project): string {
  const way = slashedPath(folder, installFolder);
  return way ? `(cd ${way} && ${INSTALL[packageManager]})` : INSTALL[packageManager];
}

/** The files for the project's CI system, which only reads them at the root of a repository. */
export function pipelineOf(
  project: Project,
  test: string,
): { files: Record<string, string>; hints: string[] } {
  const { root, folder, runner, ci } = project;
  const place = slashedPath(root, folder);
  const pip = [isPython(runner) && project.pythonPackages, runner === 'pytest' && 'pytest']
    .filter(Boolean)
    .join(' ');
  const steps = { place, install: installCommand(project), pip, test };
  const name = `contracts${suffixOf(place)}.yml`;
  if (ci === 'github') {
    return { files: { [join(root, '.github/workflows', name)]: githubWorkflow(steps) }, hints: [] };
  }
  const own = textIn(root, '.gitlab-ci.yml');
  // A pipeline that lists its own stages may lack "test", but always has ".post".
  const stage =
    /^stages:/m.test(own) && !/^\s*- test\s*$|^stages:.*[[ ]test[,\]]/m.test(own)
      ? '.post'
      : 'test';
  const include = `include:\n  - local: .gitlab/${name}\n`;
  return {
    files: {
      [join(root, '.gitlab', name)]: gitlabJobs(steps, stage),
      [join(root, '.gitlab-ci.yml')]: include,
    },
    hints:
      own && !own.includes(`.gitlab/${name}`)
        ? [`Add this to .gitlab-ci.yml:\n${include.trimEnd()}`]
        : [],
  };
}
