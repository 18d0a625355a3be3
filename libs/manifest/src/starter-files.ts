const SETTINGS = `# The settings of this installation. Until a channel takes them, pages wait in \`midwatch outbox\`.

# owner_email: ops@example.org
# page_channel: on-call # gets the pages of every runner and monitor that names no channel
# public_url: https://midwatch.example.org

channels:
  # on-call:
  #   type: webhook
  #   url: https://example.org/hooks/midwatch
  #   secret: \${HOOK_SECRET} # store it with \`midwatch secrets set HOOK_SECRET\`
`;

const RUNBOOK = `# One runner. Check it with \`midwatch validate .\`, and start it with \`midwatch up .\`
runner: hello
schedule: '@every 1m' # or a cron, such as '0 6 * * mon-fri'
timezone: UTC
max_runtime_seconds: 30

# The command runs in this folder. It says what it did by appending JSON lines to $MIDWATCH_REPORT.
entrypoint: |
  echo "Hello from run $MIDWATCH_RUN_ID"
  echo '{"produced": 1}' >> "$MIDWATCH_REPORT"
  echo '{"summary": "Said hello"}' >> "$MIDWATCH_REPORT"

# env:
#   API_TOKEN: \${API_TOKEN} # store it with \`midwatch secrets set API_TOKEN\`
# alerts:
#   page: on-call # a channel in midwatch.yaml
`;

/** What `midwatch init` writes, by file name. */
export const STARTER_FILES: Record<string, string> = { 'midwatch.yaml': SETTINGS, 'runbook.yaml': RUNBOOK };
