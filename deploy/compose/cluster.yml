# Two replicas of each service, on three NATS nodes with TLS. See docs/deployment.md.
#   deploy/make-certificates
#   docker compose -f docker-compose.yml -f deploy/compose/cluster.yml up -d --build
x-replicated: &replicated
  deploy: { replicas: 2 }
  depends_on: [nats-2, nats-3]
  environment:
    NATS_URL: tls://midwatch:${NATS_PASSWORD:?run deploy/make-env}@nats:4222,tls://nats-2:4222,tls://nats-3:4222
    NATS_CA: /tls/ca.pem
    MIDWATCH_NATS_REPLICAS: 3
  volumes: ['./tls/ca.pem:/tls/ca.pem:ro']

x-node: &node
  image: nats:2.11-alpine
  restart: unless-stopped
  environment:
    NATS_PASSWORD: ${NATS_PASSWORD:?run deploy/make-env}
  healthcheck:
    test: [CMD, wget, -qO-, 'http://127.0.0.1:8222/healthz']
    interval: 15s
    timeout: 5s
    start_period: 30s

services:
  nats:
    command: [--config, /etc/midwatch/nats-cluster.conf, --store_dir, /data, --name, nats-1]
    # Not the single server's volume: its streams belong to no cluster.
    volumes: ['nats-1:/data', './tls:/tls:ro']
  nats-2:
    <<: *node
    command: [--config, /etc/midwatch/nats-cluster.conf, --store_dir, /data, --name, nats-2]
    volumes: ['nats-2:/data', './tls:/tls:ro', './deploy/compose:/etc/midwatch:ro']
  nats-3:
    <<: *node
    command: [--config, /etc/midwatch/nats-cluster.conf, --store_dir, /data, --name, nats-3]
    volumes: ['nats-3:/data', './tls:/tls:ro', './deploy/compose:/etc/midwatch:ro']

  gateway: *replicated
  ingest: *replicated
  relay: *replicated
  scheduler: *replicated
  executor: *replicated
  checker: *replicated
  projector: *replicated
  alerter: *replicated
  digest: *replicated

volumes:
  nats-1:
  nats-2:
  nats-3:
