# Midwatch on one Docker host. See docs/deployment.md.
#   deploy/make-env && docker compose up -d --build
name: midwatch

x-health: &health
  test: [CMD, curl, -fsS, 'http://127.0.0.1:7433/health']
  interval: 15s
  timeout: 5s
  start_period: 30s

x-confined: &confined
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

x-image: &image # The gateway builds it. No registry has it.
  image: midwatch:local
  pull_policy: never

x-environment: &environment
  DATABASE_URL: postgres://midwatch:${POSTGRES_PASSWORD:?run deploy/make-env}@postgres:5432/midwatch
  NATS_URL: nats://midwatch:${NATS_PASSWORD:?run deploy/make-env}@nats:4222
  MIDWATCH_SECRET: ${MIDWATCH_SECRET:?run deploy/make-env}

x-service: &service
  <<: [*image, *confined]
  environment: *environment
  env_file: [{ path: midwatch.env, required: false }]
  # A service waits for its servers by itself.
  depends_on: [postgres, nats]
  healthcheck: *health

x-jobs: &jobs ['${MIDWATCH_JOBS:-./jobs}:/jobs']

# To see how much room the database's disk has. Only PostgreSQL's own user can open the folder.
x-database: &database ['postgres:/database:ro']

services:
  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: midwatch
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/make-env}
    # Each replica of a service has a pool of its own. A failed statement is not logged, since it may hold users' data.
    command: [-c, max_connections=300, -c, log_min_error_statement=panic]
    shm_size: 256mb
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, midwatch]

  nats:
    image: nats:2.11-alpine
    restart: unless-stopped
    command: [--config, /etc/midwatch/nats.conf, --store_dir, /data]
    environment:
      NATS_PASSWORD: ${NATS_PASSWORD:?run deploy/make-env}
    volumes: ['nats:/data', './deploy/compose:/etc/midwatch:ro']
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO-, 'http://127.0.0.1:8222/healthz']

  # One address for the gateway and ingest.
  proxy:
    <<: *confined
    image: nginx:1.28-alpine
    user: nginx
    entrypoint: [nginx]
    command: [-c, /etc/midwatch/nginx.conf, -p, /tmp, -e, stderr]
    volumes: ['./deploy/compose:/etc/midwatch:ro']
    ports: ['${MIDWATCH_LISTEN:-127.0.0.1:7433}:7433']
    depends_on: [gateway, ingest]
    healthcheck: *health

  gateway:
    <<: *service
    build: { context: ., dockerfile: deploy/Dockerfile }
    command: [serve, gateway]
    environment:
      <<: *environment
      MIDWATCH_TOKEN: ${MIDWATCH_TOKEN:?run deploy/make-env}
      MIDWATCH_DISK_PATH: /database
    volumes: *database

  ingest: { <<: *service, command: [serve, ingest] }
  relay: { <<: *service, command: [serve, relay] }
  scheduler: { <<: *service, command: [serve, scheduler] }
  projector: { <<: *service, command: [serve, projector] }
  alerter: { <<: *service, command: [serve, alerter] }

  digest:
    <<: *service
    command: [serve, digest]
    environment:
      <<: *environment
      MIDWATCH_DISK_PATH: /database
    volumes: *database

  # These two run your commands, which may write to their home and to /tmp.
  executor:
    <<: *service
    command: [serve, executor]
    volumes: *jobs
    read_only: false
    tmpfs: []
    # Longer than drain_timeout, so that runs under way can finish.
    stop_grace_period: ${MIDWATCH_STOP_GRACE:-90s}

  checker:
    <<: *service
    command: [serve, checker]
    volumes: *jobs
    read_only: false
    tmpfs: []

  # A prober uses plain HTTP only on loopback, so it shares the proxy's network. It gets none of the servers' secrets.
  prober:
    <<: [*image, *confined]
    command: [prober]
    network_mode: service:proxy
    environment:
      MIDWATCH_PROBER_ID: local
      MIDWATCH_PROBER_KEY: ${MIDWATCH_LOCAL_PROBER_KEY:?run deploy/make-env}
      MIDWATCH_CONTROL_ORIGIN: http://127.0.0.1:7433
      MIDWATCH_ALLOW_PRIVATE: ${MIDWATCH_ALLOW_PRIVATE:-1}
    env_file: [{ path: prober.env, required: false }]
    # It has no port of its own. This shows that it can reach Midwatch.
    healthcheck: *health

  # docker compose run --rm cli status
  cli:
    <<: *image
    profiles: [cli]
    network_mode: service:proxy
    environment:
      MIDWATCH_URL: http://127.0.0.1:7433
      MIDWATCH_TOKEN: ${MIDWATCH_TOKEN:?run deploy/make-env}
    working_dir: /jobs
    volumes: *jobs

volumes:
  postgres:
  nats:
