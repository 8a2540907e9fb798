# A continuous outcome: its standard set, and each row as a point.
title: Diamond prices
description: Real prices from ggplot2's diamonds data, as plotnine ships it, against a boosted model on held-out stones.
data: data/diamonds.csv.gz
outcome: price
score: predicted
nouns: {rows: diamonds}
fields:
  price: {format: dollar}
diagnostics: [summary, decile, residuals, lorenz, scatter]
