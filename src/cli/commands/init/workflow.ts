export const WORKFLOW = `# Without a broker this runs the tests. With one, set in the repository:
#   the variables PACT_BROKER_BASE_URL and AGENT (this agent's name), and the secret PACT_BROKER_TOKEN.
# See docs/deploying.md in the agent-pact package.
name: Contracts

on:
  push:
    branches: ['**']
  # The broker's webhooks, when a version of this agent has a new pact to verify, or a sender's new
  # samples to validate.
  repository_dispatch:
    types: [verify, validate]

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
          npx vitest run

      - name: Publish its pacts and schemas
        if: vars.PACT_BROKER_BASE_URL != '' && github.event_name == 'push'
        env:
          PACT_BROKER_TOKEN: \${{ secrets.PACT_BROKER_TOKEN }}
        run: npx agent-pact publish --agent "$AGENT"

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

      # A yes counts as live from now on, so that no other agent's pipeline overlooks it. It lapses
      # after an hour: add --reserve-for if you need longer. A stock Pact Broker cannot reserve.
      - name: Can it run beside what is in production?
        env:
          PACT_BROKER_TOKEN: \${{ secrets.PACT_BROKER_TOKEN }}
        run: npx agent-pact can-i-deploy --agent "$AGENT" --to-environment production --reserve --retry-while-unknown 30

      # Put your own deployment here. It must fail if nothing was deployed.
      - id: deploy
        run: npm run deploy

      - name: Give up the reservation
        if: always() && (steps.deploy.outcome == 'failure' || steps.deploy.outcome == 'cancelled')
        env:
          PACT_BROKER_TOKEN: \${{ secrets.PACT_BROKER_TOKEN }}
        run: npx agent-pact cancel-reservation --agent "$AGENT" --environment production

      - name: Tell the broker what is live
        env:
          PACT_BROKER_TOKEN: \${{ secrets.PACT_BROKER_TOKEN }}
        run: npx agent-pact record-deployment --agent "$AGENT" --environment production
`;
