# A validator's quarter: a challenger, slices, drift, and checks that can fail a pull request.
title: Quarterly validation
description: Synthetic data. A scorecard against a boosted challenger, overall and by occupancy.
data:
  path: data/synthetic-mortgages.csv.gz
  where: balance >= 50000
outcome: defaulted
models:
  scorecard: {score: pd_scorecard}
  boosted: {score: pd_boosted}
slices: [occupancy]
nouns: {rows: loans, events: defaults}
diagnostics:
  - summary
  - roc
  - decile
  - ks: {in: whole}
  - trend: {by: originated, period: quarter, in: whole}
  - stability: {reference: data/synthetic-mortgages-development.csv.gz, features: [fico, purpose], models: scorecard, in: whole}
  - stability: {id: drift, by: originated, period: quarter, in: whole}
checks:
  - {metric: auc, min: 0.7}
  - {metric: auc, models: boosted, against: scorecard, min: 0}
  - {metric: psi, models: scorecard, max: 0.25}
  - {metric: actual_over_expected, min: 0.8, max: 1.25, in: each, severity: warn}
