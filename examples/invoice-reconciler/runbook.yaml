runner: invoice-reconciler
title: Invoice reconciler
entrypoint: node reconcile.mjs
schedule: '@every 10s' # so that a run shows at once; a real one might be '0 6 * * mon-fri'
max_runtime_seconds: 8
first: midwatch logs {run_id}
