# With the model itself beside the scores, `marginal` can show how it responds. Needs the `lightgbm` extra.
title: Inside a mortgage model
description: Synthetic data. Where a boosted default model is right and wrong, and how it responds to its inputs.
data: data/synthetic-mortgages.csv.gz
outcome: defaulted
score: pd_boosted
model: models/mortgage.txt
nouns: {rows: loans, events: defaults}
diagnostics:
  - marginal: {features: [fico, purpose]}
  - decile
  - segment: {by: [fico, ltv, state]}
  - weak_spots: {by: [fico, ltv, dti, state, purpose, occupancy]}
