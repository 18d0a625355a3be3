runner: site-audit
title: Site audit
role: analyst
skill: ./site-audit
schedule: '0 6 * * mon'
tools: { scripts: true, read_outputs: true }
outputs: [{ target: work_item }]
autonomy: semi_auto # each item waits for a person
budget: { per_run_usd: 0.50, per_day_usd: 2 }
