# One score for each class. Without `positive`, each class is assessed against the rest.
title: Penguin species
description: >-
  Real measurements by Kristen Gorman and Palmer Station LTER (CC0), as plotnine ships them.
  The species is predicted from bill depth and flipper length alone.
data: data/penguins.csv.gz
outcome: species
score: {Adelie: p_adelie, Chinstrap: p_chinstrap, Gentoo: p_gentoo}
nouns: {rows: penguins}
theme: minimal
diagnostics:
  - roc
  - decile: {groups: 5}
  - summary
  - confusion
  - roc: {id: roc-by-class, color: event}
