runner: statement-sync
title: Load the bank statement
builtin: sync
schedule: '0 6 * * *'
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
