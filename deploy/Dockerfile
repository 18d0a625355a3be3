# One image for every service, the prober and the command line. From the root of a checkout:
#   docker build -f deploy/Dockerfile -t midwatch .
FROM node:22-bookworm-slim AS build
WORKDIR /opt/midwatch
COPY package.json package-lock.json ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build \
  && npm prune --omit=dev --ignore-scripts --no-audit --no-fund \
  && chmod +x dist/apps/cli/src/main.js

FROM node:22-bookworm-slim
# curl makes the health checks. tini reaps the processes that jobs leave behind.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates curl tini \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/midwatch/package.json /opt/midwatch/LICENSE /opt/midwatch/
COPY --from=build /opt/midwatch/node_modules /opt/midwatch/node_modules
COPY --from=build /opt/midwatch/dist /opt/midwatch/dist
RUN ln -s /opt/midwatch/dist/apps/cli/src/main.js /usr/local/bin/midwatch
# The user `node`, as a number, which is the only form that Kubernetes can check for runAsNonRoot.
USER 1000:1000
WORKDIR /home/node
ENV MIDWATCH_HOST=0.0.0.0 MIDWATCH_PORT=7433
EXPOSE 7433
ENTRYPOINT ["tini", "--", "midwatch"]
CMD ["--help"]
