# Format version 1, on a small synthetic table. This folder stands for what users have stored, so it never changes.
version: 1
title: Stored
data: {path: scores.csv, where: size > 0, columns: {large: size > 5}}
outcome: {column: status, positive: bad, negative: good}
weight: size
models:
  old: {score: p}
  points: {score: points, reversed: true}
slices: [large]
diagnostics:
  - decile: {groups: 3}
  - segment: {by: size, edges: [3, 6], in: whole}
  - plot: {id: own, layers: [{stat: roc, geom: path, aes: {x: fpr, y: tpr, color: model}}]}
checks:
  - {metric: auc, min: 0.6}
