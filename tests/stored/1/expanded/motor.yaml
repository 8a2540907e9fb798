title: Motor claim frequency
description: Synthetic data. Today's tariff against a refined one, over each policy's years on risk.
data: data/synthetic-motor.csv.gz
outcome: claims
exposure: years
models: {tariff: tariff, refined: refined}
nouns: {rows: policies}
theme: bw
diagnostics:
- plot:
    models: [tariff, refined]
    id: double_lift
    title: 'Double lift: {model} against {first}'
    caption: '{model} is closer to the actual {measure} than {first} in {closer} of {groups} groups.'
    labels: {y: '{Measure}'}
    layers:
    - stat: ratio_groups
      geom: pointrange
      aes: {x: group, y: outcome_mean, ymin: low, ymax: high, color: actual}
      size: 2.0
    - stat: ratio_groups
      geom: line
      aes: {x: group, y: first_mean, color: first}
      linewidth: 0.8
    - stat: ratio_groups
      geom: line
      aes: {x: group, y: score_mean, color: model}
      linewidth: 0.8
    guide: The models disagree most at the two ends. The better one is the line that stays nearer the black points
      there.
- plot:
    id: lorenz
    title: Lorenz curve
    caption: The half of {share_noun} with the lowest predictions holds {lower_half} of all {events_noun}.
    labels: {subtitle: 'Gini {lorenz_gini}'}
    layers:
    - {geom: abline, color: '#8C8C8C'}
    - stat: lorenz
      geom: path
      aes: {x: weight_share, y: outcome_share, color: model}
      linewidth: 0.7
    guide: The further the curve sags below the diagonal, the better the score tells small outcomes from large ones.
- plot:
    id: segment-age
    title: Predicted and actual, by {field}
    caption: The clearest gap is at {field} {worst}, with {worst_outcome} actual against {worst_score} predicted;
      {agreement}.
    labels: {subtitle: '{n} {rows_noun}; overall, {outcome_mean} actual; {score_mean} predicted', x: '{Measure}'}
    layers:
    - stat:
        segments:
          edges: [21.0, 25.0, 35.0, 50.0, 70.0]
          by: age
      geom: pointrange
      aes: {y: segment, x: outcome_mean, xmin: low, xmax: high, color: actual}
      size: 2.0
    - stat:
        segments:
          edges: [21.0, 25.0, 35.0, 50.0, 70.0]
          by: age
      geom: point
      aes: {y: segment, x: score_mean, color: predicted}
      size: 2.6
      shape: diamond
    guide: Each point is one segment. Where its interval misses the prediction, the model is off for that kind of
      row.
- plot:
    id: lift_table
    title: Lift table
    caption: The top {top_share} of {share_noun} hold {top_capture} of all {events_noun}, {top_lift} times what
      chance would give.
    layers:
    - stat:
        lift_groups: {groups: 5}
      geom: table
    guide: Each line says what working down the list to that depth would find. Lift is how many times better that
      is than chance.
- plot:
    id: summary
    title: Summary
    caption: Over {n} {rows_noun}, the actual {average} is {outcome_mean}, against {score_mean} predicted.
    layers:
    - {stat: metrics, geom: table}
    guide: Each metric uses every row. Where a metric has an interval, its true value very likely lies inside.
