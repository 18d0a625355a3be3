runner: page-writer
title: Page writer
role: writer
skill: ./page-writer
on: [{ event: work_item.created, filter: { runner: site-audit } }]
outputs: [{ target: content_asset }]
autonomy: automatic # a content asset is only a draft
guardrails: { max_iterations: 5 }
budget: { per_run_usd: 0.50, per_day_usd: 2 }
