runner: statement-sync
title: Load the bank statement
builtin: sync
schedule: '@every 30s' # so that a run shows at once; a real one might be '0 6 * * *'
with:
  file: statement.csv
  collection: payments
  key: reference
chain: { on_complete: [subscriptions] }
---
runner: subscriptions
title: Find recurring charges
builtin: recurring_charges
with:
  from: { collection: payments }
outputs: [{ target: insight }]
