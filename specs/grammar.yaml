# The grammar itself: any stat, drawn by any geom. `modelgram expand` prints the built-ins this way too.
title: Figures of your own
description: >-
  Real answers from the 1996 American National Election Studies (public domain), as statsmodels ships them,
  drawn with layers composed by hand.
data: data/anes96.csv.gz
outcome: {column: vote, positive: Dole}
score: p_dole
nouns: {rows: voters, events: Dole votes}
diagnostics:
  - plot:
      id: precision-by-threshold
      title: Precision as the threshold rises
      caption: F1 peaks at {best_f1}, at a threshold of {best_threshold}.
      layers:
        - {stat: thresholds, geom: area, aes: {x: threshold, y: precision}, fill: steelblue, alpha: 0.25}
        - {stat: thresholds, geom: line, aes: {x: threshold, y: precision}, color: steelblue}
        - {stat: groups, geom: rug, aes: {x: score_mean}}
        - {geom: vline, xintercept: 0.5, color: orange}
  - decile:
      id: decile-logit
      title: The same deciles, on the log-odds scale
      theme: classic
      scales: {x: {transform: logit}, y: {transform: logit}}
      layers:
        - {stat: groups, geom: text, aes: {x: score_mean, y: outcome_mean, label: group}, repel: true, size: 3}
  - plot:
      id: two-panels
      title: By education, and by age
      caption: Overall, {outcome_mean} of {n} voters chose Dole.
      panels:
        - - layers:
              - {stat: {segments: {by: educ}}, geom: col, aes: {x: segment, y: outcome_mean}, fill: grey70}
              - {stat: {segments: {by: educ}}, geom: errorbar, aes: {x: segment, ymin: low, ymax: high}, width: 0.3}
            labels: {x: Level of education}
          - layers:
              - {stat: {segments: {by: age}}, geom: point, aes: {x: segment, y: outcome_mean, size: n}}
            labels: {x: Age}
