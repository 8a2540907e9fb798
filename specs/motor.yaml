# With `exposure` the outcome is a total (claims) and each score a rate (claims a year).
title: Motor claim frequency
description: Synthetic data. Today's tariff against a refined one, over each policy's years on risk.
data: data/synthetic-motor.csv.gz
outcome: claims
exposure: years
models: {tariff: tariff, refined: refined}
nouns: {rows: policies}
theme: bw
diagnostics:
  - double_lift
  - lorenz
  - residuals: {models: refined}
  - segment: {by: age, edges: [21, 25, 35, 50, 70], layout: rows}
  - lift_table: {groups: 5}
  - summary
