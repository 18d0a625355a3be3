runner: order-export
title: Export shipped orders
entrypoint: |
  count=$(grep -c ',shipped$' orders.csv)
  echo "Exported $count orders."
  echo "{\"produced\": $count, \"summary\": \"$count orders exported\"}" >> "$MIDWATCH_REPORT"
schedule: '@every 10s'
health:
  every: 5s
  productivity: { window: 25s, min: 1 } # a real one might be { window: 5h, min: 1 }
first: Compare the statuses in orders.csv with the one that the job looks for.
