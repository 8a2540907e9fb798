# From a ranking to a decision: where to set the threshold, and what it earns.
title: Planning a campaign
description: Synthetic data. A sale is worth 900 and a call costs 40. How far down the list should the team go?
data: data/synthetic-leads.csv.gz
outcome: converted
score: score
nouns: {rows: leads, events: sales}
diagnostics:
  - profit: {value: 900, cost: 40}
  - smear: {overlay: capture, mark: [0.05, 0.25]}
  - thresholds: {at: [0.05, 0.1, 0.25]}
  - sensitivity_specificity: {x: threshold}
  - precision_recall
  - decision_curve
  - calibration
  - segment: {by: source, layout: rows}
