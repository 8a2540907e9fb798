# A row for each loan and month. Without `cluster`, chance gaps would look like faults.
title: Loans, month by month
description: Synthetic data. The score is right except for brokers' loans, and the last quarter has no outcomes yet.
data: data/synthetic-loan-months.csv.gz
outcome: late
score: pd
cluster: loan_id
nouns: {rows: loan-months, events: late payments}
fields: {fico: FICO score}
diagnostics:
  - summary
  - decile
  - calibration
  - segment: {by: [channel, region], layout: rows}
  - trend: {by: month, period: quarter}
  - compare: {by: region, metric: auc}
  - weak_spots
  - thresholds: {at: [0.1, 0.2]}
  - stability: {by: month, period: quarter, baseline: 2025 Q1}
checks:
  - {metric: auc, use: low, min: 0.7}
  - {metric: calibration_slope, use: high, min: 1}
  - {metric: weak_spots, max: 0, severity: warn}
