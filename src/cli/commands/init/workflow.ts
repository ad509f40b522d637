export const WORKFLOW = `# Without a broker this runs the tests. With one, set in the repository:
#   the variables PACT_BROKER_BASE_URL and AGENT (this agent's name), and the secret PACT_BROKER_TOKEN.
# See docs/deploying.md in the agent-pact package.
name: Contracts

on:
  push:
    branches: ['**']
  # The broker's webhook, when a live version of this agent has a new pact to verify.
  repository_dispatch:
    types: [verify]

permissions:
  contents: read

env:
  AGENT: \${{ vars.AGENT }}
  PACT_BROKER_BASE_URL: \${{ vars.PACT_BROKER_BASE_URL }}

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          ref: \${{ github.event.client_payload.sha }}
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci

      # For a sender that is a command, a URL or an MCP server, add to this step:
      #   npx agent-pact verify --sender "$AGENT" --command '...'
      - name: Write this agent's pacts, and verify those of its receivers
        env:
          PACT_BROKER_TOKEN: \${{ secrets.PACT_BROKER_TOKEN }}
          PACT_BROKER_PUBLISH_VERIFICATION_RESULTS: 'true'
          AGENT_PACT_APP_VERSION: \${{ github.event.client_payload.sha }}
          AGENT_PACT_PACT_URL: \${{ github.event.client_payload.pact }}
        run: |
          npx vitest run

      - name: Publish its pacts and schemas
        if: vars.PACT_BROKER_BASE_URL != '' && github.event_name == 'push'
        env:
          PACT_BROKER_TOKEN: \${{ secrets.PACT_BROKER_TOKEN }}
        run: npx agent-pact publish --pacticipant "$AGENT"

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
      - run: npm ci

      - name: Can it run beside what is in production?
        env:
          PACT_BROKER_TOKEN: \${{ secrets.PACT_BROKER_TOKEN }}
        run: npx agent-pact can-i-deploy --pacticipant "$AGENT" --to-environment production --retry-while-unknown 30

      # Put your own deployment here. It must fail if nothing was deployed.
      - run: npm run deploy

      - name: Tell the broker what is live
        env:
          PACT_BROKER_TOKEN: \${{ secrets.PACT_BROKER_TOKEN }}
        run: npx agent-pact record-deployment --pacticipant "$AGENT" --environment production
`;
