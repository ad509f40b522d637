FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY rolldown.config.js tsconfig.json ./
COPY src ./src
RUN npm run bundle
RUN npm ci --ignore-scripts --omit=dev --omit=optional --omit=peer

FROM node:24-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules ./node_modules
COPY --from=build /app/dist ./dist
RUN mkdir /data && chown node:node /data

# On this address the broker does not start without credentials.
ENV AGENT_PACT_HOST=0.0.0.0
ENV AGENT_PACT_PORT=9292
ENV AGENT_PACT_DB=/data/broker.sqlite
USER node
VOLUME /data
EXPOSE 9292
HEALTHCHECK --interval=10s --timeout=5s --start-period=20s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.AGENT_PACT_PORT}/diagnostic/status/heartbeat`).then(({ ok }) => process.exit(ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["node", "dist/cli.cjs"]
CMD ["broker"]
