// What each variable means. Defaults and ranges come from the code that reads it, and a `MIDWATCH_` name that only one
// of the two has stops `npm run reference`.

/** A pair has the default too, for one that the code works out. */
export type Meaning = string | [meaning: string, byDefault: string];

export const SECTIONS: { title: string; note: string; variables: Record<string, Meaning> }[] = [
  {
    title: 'The command line',
    note: '[Finding the installation](../cli.md#finding-the-installation) says which of these wins.',
    variables: {
      MIDWATCH_DATA: 'The [data folder](../running.md#the-data-folder), when `--data` is not given.',
      MIDWATCH_URL: "A remote installation's address. Behind a reverse proxy it may have a path.",
      MIDWATCH_TOKEN: "Its token. Alone, a token to use in place of the local owner's.",
      MIDWATCH_POSTGRES_BIN: 'For `up`: the folder with `postgres` and `initdb`.',
      MIDWATCH_NATS_SERVER: 'For `up`: the `nats-server` program.',
      XDG_DATA_HOME: ['The default data folder is `midwatch` in it.', '`~/.local/share`'],
      XDG_CACHE_HOME: ['Private copies of the servers go in `midwatch` in it.', '`~/.cache`; for root, `/var/cache`'],
      NO_COLOR: 'Turns colour off.',
    },
  },
  {
    title: 'Every service',
    note: '`up` sets the first four by itself. [Deployment](../deployment.md#a-nats-cluster) has the rules for a NATS cluster.',
    variables: {
      DATABASE_URL: ['PostgreSQL 14 or later, reached directly or through a pooler in session mode.', 'required'],
      NATS_URL: ["`nats://user:password@host:4222`, or `tls://…`; a cluster's servers with commas.", 'required'],
      MIDWATCH_SECRET: ['At least 16 characters, the same for all. It encrypts the secrets.', 'required'],
      MIDWATCH_TOKEN: "The gateway's first admin token.",
      MIDWATCH_URL: [
        'In a process with no gateway: the base of links, until `public_url` is set.',
        '`http://127.0.0.1:7433`',
      ],
      MIDWATCH_HOST: ['As `--host`.', '`127.0.0.1`'],
      MIDWATCH_PORT: ['As `--port`.', '`7433` with the gateway, `7434` for ingest without it, else any'],
      NATS_CREDS: "A NATS account's file. It is passed to the NATS client, and no test logs in with it.",
      NATS_CA: "The file of the authority that signed the NATS servers' certificates.",
      NATS_CERT: "The file of the client's own certificate.",
      NATS_KEY: "The file of that certificate's key.",
      MIDWATCH_NATS_REPLICAS: 'How many copies of each stream a cluster keeps.',
      MIDWATCH_LEASE_MS: 'How long an executor may be silent before its attempts are lost. Give all the same.',
      MIDWATCH_LOG_LEVEL: 'Of the [log](../telemetry.md#logs) on stderr: `trace`, `debug`, `info`, `warn` or `error`.',
      NODE_EXTRA_CA_CERTS: 'A PEM file of further roots to trust, such as your own authority.',
      'OTEL_*': 'Any of them turns [tracing](../telemetry.md#traces) on.',
    },
  },
  {
    title: 'Gateway',
    note: '',
    variables: {
      MIDWATCH_REQUESTS_PER_MINUTE: "Each client's [rate](../api.md#rates).",
      MIDWATCH_TRUSTED_PROXIES: 'Addresses or ranges, with commas, whose `X-Forwarded-For` is believed.',
      MIDWATCH_STATUS_CACHE_MS: 'How long one query serves the [status page](../status-page.md) and its badges.',
    },
  },
  {
    title: 'Executor and checker',
    note: 'The `AWS_*` variables of an `s3://` kill switch are under [Health](../health.md#flags-and-credentials).',
    variables: {
      MIDWATCH_CONCURRENCY: 'How many commands an executor runs at once in each pool.',
      MIDWATCH_DRAIN_TIMEOUT_MS: 'The default of [`drain_timeout`](../running.md#draining). Under `up` it is 5s.',
      MIDWATCH_OUTPUT_TIMEOUT_MS: 'How long an outside [output](../outputs.md) waits for its answer.',
      MIDWATCH_MODEL_TIMEOUT_MS: 'How long a skill waits for the next piece of a reply.',
      MIDWATCH_TOOL_TIMEOUT_MS: 'How long a skill waits for an HTTP request, a query or an MCP call.',
      MIDWATCH_SKILL_RETRY_MS: "A skill's longest wait before its first retry. It doubles.",
      MIDWATCH_SKILL_WAIT_MS: "All of a skill's waits between the tries of one call.",
      MIDWATCH_START_LIMIT_MS: 'How long a due run may wait before liveness fails.',
      MIDWATCH_CHECKER_SILENCE_MS: 'How long a checker may be silent. Give the gateway the same.',
      MIDWATCH_CHECK_TIMEOUT_MS: 'The time for a readiness call or a flag. A count gets six times as long.',
      ANTHROPIC_API_KEY: 'The real key, for skills and [the meter](../budgets.md#the-meter). Better a stored secret.',
      ANTHROPIC_BASE_URL: 'A compatible server, for runners with no `base_url`.',
      OPENAI_API_KEY: 'As `ANTHROPIC_API_KEY`.',
      OPENAI_BASE_URL: 'As `ANTHROPIC_BASE_URL`. It ends in `/v1`.',
    },
  },
  {
    title: 'Alerter',
    note: '',
    variables: {
      MIDWATCH_NOTICE_TIMEOUT_MS: 'How long a channel has to answer.',
      MIDWATCH_PAGE_REPEAT_MS: 'How often an unacknowledged page repeats.',
      MIDWATCH_GROUP_MS: 'How long notices to a chat or a mailbox are gathered after the first.',
      MIDWATCH_PROBER_STALE_MS: "How old a prober's contact may be. Give the digest and the gateway the same.",
      MIDWATCH_WATCH_REPEAT_MS: 'The time between two mails about one silent prober.',
      MAIL_PROVIDER:
        'Selects a provider; [Mail](../channels.md#mail) has the variables of each. Give the gateway the same.',
    },
  },
  {
    title: 'Digest',
    note: 'Give the gateway the same intervals of the review and the heartbeat, and the same values for the disk.',
    variables: {
      MIDWATCH_DIGEST_INTERVAL_MS: 'The time between two reviews.',
      MIDWATCH_HEARTBEAT_URL:
        'Where the [heartbeat](../watchers.md#the-outside-heartbeat) goes. It may be a stored secret.',
      MIDWATCH_HEARTBEAT_INTERVAL_MS: 'How often it goes.',
      MIDWATCH_TICK_STALE_MS:
        "How old the scheduler's last tick may be. Give the scheduler the same: it sends four in it.",
      MIDWATCH_DISK_PATH:
        "A folder on [the database's disk](../retention.md#a-filling-disk), such as its volume mounted read-only.",
      MIDWATCH_DISK_SIZE_MB: [
        "Instead: the room that the database has. Only its own size counts against that, so leave out the WAL's.",
        '',
      ],
      MIDWATCH_DISK_RESERVE_MB: ['The free space below which the disk pages.', '2 GiB, or a tenth of a smaller disk'],
      MIDWATCH_DISK_EVERY_MS: 'The time between two looks at the disk.',
      MIDWATCH_RETENTION_EVERY_MS: 'The time between two turns of retention.',
    },
  },
  {
    title: 'Prober',
    note: '`midwatch probers add` prints the first four. A prober also takes `MIDWATCH_LOG_LEVEL` and `NODE_EXTRA_CA_CERTS`.',
    variables: {
      MIDWATCH_CONTROL_ORIGIN: [
        "Midwatch's address, with its path if it has one. HTTPS unless loopback; no redirect is followed.",
        'required',
      ],
      MIDWATCH_PROBER_ID: ['Its id.', 'required'],
      MIDWATCH_PROBER_KEY: ['The key that signs its requests.', 'required'],
      MIDWATCH_NETWORK_LABEL: 'The label that you expect. The stored one wins, and the prober warns if they differ.',
      MIDWATCH_ALLOW_PRIVATE:
        '`1` allows [private and loopback targets](../probers.md#addresses). The local prober has it.',
      'MIDWATCH_CREDENTIAL_*': 'A [credential](../probers.md#credentials), by its name.',
      MIDWATCH_POLL_MS: 'The time between two polls, and so the longest wait for a changed monitor or a manual check.',
      MIDWATCH_PROBER_CONCURRENCY: 'How many slots are under way at once.',
      MIDWATCH_WATCH_WEBHOOK_URL:
        'Where it [says that Midwatch is down](../probers.md#watching-the-control-plane). HTTPS unless loopback.',
      MIDWATCH_WATCH_SLACK_URL: "The same, for Slack's incoming webhooks.",
      MIDWATCH_WATCH_AFTER_MS: 'How long its polls fail before the first such notice.',
      MIDWATCH_WATCH_REPEAT_MS: 'The time between two of them.',
    },
  },
  {
    title: 'What a job is given',
    note: 'Midwatch sets these. [Commands](../commands.md#environment) has the rest of what a job inherits.',
    variables: {
      MIDWATCH_RUN_ID: "The run's id.",
      MIDWATCH_ATTEMPT: "The attempt's number.",
      MIDWATCH_PROMPT_VERSION: '`prompt_version`, else the git commit of `cwd`, else the revision.',
      MIDWATCH_IDEMPOTENCY_KEY: "The run's idempotency key.",
      MIDWATCH_CONTEXT: 'The path of a JSON file: `{trigger, input, parent}`.',
      MIDWATCH_REPORT: 'The path of the file for [report lines](../commands.md#report-lines).',
      MIDWATCH_DRY_RUN: '`1` in a dry run, and else not set.',
      MIDWATCH_CWD: "For a skill's scripts: the runner's `cwd`.",
      'MIDWATCH_MOVED_*':
        'Not a variable: the name of a secret that `apply` [moved out of a file](../runbook.md#references).',
    },
  },
];
