# The broker on PostgreSQL. docs/broker/hosting.md explains the settings.
name: agent-pact

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

services:
  broker:
    <<: *confined
    build: .
    init: true
    read_only: true
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      AGENT_PACT_DB: postgres://agent_pact@postgres:5432/agent_pact
      # Apart from the address, where a password with @ or / would have to be escaped.
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set it to a random secret, such as the output of openssl rand -hex 32}
      AGENT_PACT_WRITE_TOKEN: ${AGENT_PACT_WRITE_TOKEN:?Set it to a random secret, for the administrator}
      AGENT_PACT_READ_TOKEN: ${AGENT_PACT_READ_TOKEN:?Set it to another random secret, for people}
      # These are passed on only when they are set.
      AGENT_PACT_BASE_URL:
      AGENT_PACT_WEBHOOK_HOST:
      AGENT_PACT_CLEAN_KEEP_DAYS:
      AGENT_PACT_WRITE_USERNAME:
      AGENT_PACT_WRITE_PASSWORD:
      AGENT_PACT_READ_USERNAME:
      AGENT_PACT_READ_PASSWORD:
    ports:
      - '${BROKER_ADDRESS:-127.0.0.1:9292}:9292'
    healthcheck:
      test:
        - CMD
        - node
        - -e
        - 'fetch(`http://127.0.0.1:$${process.env.AGENT_PACT_PORT}/diagnostic/status/heartbeat`).then(({ ok }) => process.exit(ok ? 0 : 1), () => process.exit(1))'
      interval: 10s
      timeout: 5s
      start_period: 20s

  postgres:
    <<: *confined
    image: postgres:17-alpine
    user: postgres
    environment:
      POSTGRES_USER: agent_pact
      POSTGRES_DB: agent_pact
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it to a random secret, such as the output of openssl rand -hex 32}
    volumes:
      - postgres-data:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new volume answers on the local socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=agent_pact]
      interval: 5s
      timeout: 5s
      start_period: 30s

  # Carries recorded traffic between machines: docker compose --profile nats up
  nats:
    <<: *confined
    profiles: [nats]
    image: nats:2.10-alpine
    user: nobody
    environment:
      NATS_TOKEN:
    # The token is demanded here, because Compose would demand it even without the profile.
    entrypoint:
      - sh
      - -c
      - exec nats-server --auth "$${NATS_TOKEN:?Set it to a random secret}" "$$@"
      - nats-server
    # A new volume takes the permissions of its folder in the image, and anyone may write to this one.
    command: [--jetstream, --store_dir=/var/tmp, --http_port=8222]
    volumes:
      - nats-data:/var/tmp
    ports:
      - '${NATS_ADDRESS:-127.0.0.1:4222}:4222'
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:8222/healthz']
      interval: 10s
      timeout: 5s

volumes:
  postgres-data:
  nats-data:
