# The least that works. With no `diagnostics`, the standard set is built.
title: Sales leads
description: Synthetic data. Which leads should the sales team call first? The standard set for a yes-or-no outcome.
data: data/synthetic-leads.csv.gz
outcome: converted
score: score
nouns: {rows: leads, events: sales}
