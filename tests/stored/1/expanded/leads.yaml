title: Sales leads
description: Synthetic data. Which leads should the sales team call first? The standard set for a yes-or-no outcome.
data: data/synthetic-leads.csv.gz
outcome: converted
score: score
nouns: {rows: leads, events: sales}
diagnostics:
- plot:
    id: summary
    title: Summary
    caption: Over {n} {rows_noun}, the actual {average} is {outcome_mean}, against {score_mean} predicted.
    layers:
    - {stat: metrics, geom: table}
    guide: Each metric uses every row. Where a metric has an interval, its true value very likely lies inside.
- plot:
    id: decile
    title: Predicted and actual, in {groups} equal groups by score
    caption: The actual {average} runs from {bottom_outcome} in the lowest group to {top_outcome} in the highest;
      {agreement}.
    labels: {subtitle: '{n} {rows_noun}; overall, {outcome_mean} actual; {score_mean} predicted'}
    scales: {equal: true}
    layers:
    - {geom: abline, color: '#8C8C8C'}
    - stat: groups
      geom: pointrange
      aes: {x: score_mean, y: outcome_mean, ymin: low, ymax: high, color: model}
      size: 2.0
    guide: Each point is an equal group of rows. On the grey line the prediction was right; above it, too low; below,
      too high.
- plot:
    id: ks
    title: Separation (Kolmogorov-Smirnov)
    caption: Scores of {ks_score} {or_beyond} take in {ks_events} of {events_noun} and {ks_others} of the rest,
      the widest gap at any score.
    labels: {footnote: '{cropped}', x: '{score_name}', y: Share with this score or lower}
    layers:
    - stat: distributions
      geom: step
      aes: {x: score, y: share, color: outcome}
      linewidth: 0.7
      fit: false
    - stat: distributions
      geom: blank
      aes: {x: axis_from}
      y: 0.0
    - stat: distributions
      geom: blank
      aes: {x: axis_to}
      y: 1.0
    - stat: distributions
      geom: segment
      aes: {x: ks_score, xend: ks_score, y: gap_event, yend: gap_other}
      linetype: dashed
    - stat: distributions
      geom: text
      aes: {x: ks_score, y: gap_middle, label: 'KS {ks} at {ks_score}'}
      repel: true
    guide: The further apart the two curves lie, the better the score separates events from the rest. KS is the
      widest gap.
- plot:
    id: roc
    title: ROC curve
    caption: Picked at random, one of the {events_noun} outranks one of the rest {auc:percent} of the time; chance
      would give 50%.
    labels: {subtitle: 'AUC {auc}{auc_interval}', footnote: '{independence}'}
    layers:
    - {geom: abline, color: '#8C8C8C'}
    - stat: roc
      geom: path
      aes: {x: fpr, y: tpr, color: model}
      linewidth: 0.7
    guide: The closer the curve comes to the top left corner, the better the ranking. The diagonal is a coin toss.
- plot:
    id: sensitivity_specificity
    title: Sensitivity and specificity
    caption: Selecting scores of {ks_score} {or_beyond} catches {ks_sensitivity} of {events_noun} and leaves {ks_specificity}
      of the rest alone.
    labels: {subtitle: 'Grey: chance. The point is the threshold that separates best'}
    layers:
    - {geom: abline, intercept: 1.0, slope: -1.0, color: '#8C8C8C'}
    - stat: roc
      geom: path
      aes: {x: specificity, y: sensitivity, color: model}
      linewidth: 0.7
    - stat: roc
      geom: point
      aes: {x: ks_specificity, y: ks_sensitivity, color: model}
      size: 2.5
    guide: Catching more events (sensitivity) means sparing fewer of the rest (specificity); the curve shows the
      price.
- plot:
    id: lift_table
    title: Lift table
    caption: The top {top_share} of {share_noun} hold {top_capture} of all {events_noun}, {top_lift} times what
      chance would give.
    layers:
    - {stat: lift_groups, geom: table}
    guide: Each line says what working down the list to that depth would find. Lift is how many times better that
      is than chance.
- plot:
    id: lift
    title: Lift
    caption: The top {top_share} of {share_noun} hold {top_capture} of all {events_noun}, {top_lift} times what
      chance would give.
    labels: {subtitle: 'Solid grey: picking by chance. Dashed: a perfect model', footnote: '{cropped}', x: 'Share
        of {share_noun} selected, best scores first', y: Lift (times the overall rate)}
    scales:
      x:
        include: [0.0, 1.0]
      y:
        include: [0.0]
    layers:
    - {geom: hline, yintercept: 1.0, color: '#8C8C8C'}
    - stat: gains
      geom: path
      aes: {x: depth, y: perfect_lift}
      color: '#8C8C8C'
      linetype: dashed
      fit: false
    - stat: gains
      geom: path
      aes: {x: depth, y: lift, color: model}
      linewidth: 0.7
      fit: false
    - stat: gains
      geom: blank
      aes: {y: lift_reach}
    guide: Pick a share of rows along the bottom; the curve says how many times richer in events it is than the
      whole.
- plot:
    id: gains
    title: Cumulative gains
    caption: The top {top_share} of {share_noun} hold {top_capture} of all {events_noun}, {top_lift} times what
      chance would give.
    labels: {subtitle: 'Solid grey: picking by chance. Dashed: a perfect model', x: 'Share of {share_noun} selected,
        best scores first', y: 'Share of all {events_noun} captured'}
    scales:
      x:
        include: [0.0, 1.0]
      y:
        include: [0.0]
    layers:
    - {geom: abline, color: '#8C8C8C'}
    - stat: gains
      geom: path
      aes: {x: depth, y: perfect_capture}
      color: '#8C8C8C'
      linetype: dashed
      fit: false
    - stat: gains
      geom: path
      aes: {x: depth, y: capture, color: model}
      linewidth: 0.7
      fit: true
    guide: Pick a share of rows along the bottom; the curve says what share of all events they hold. Higher is better.
- plot:
    id: smear-calibration
    title: Who scored what, and what happened
    caption: The actual {measure} goes from about {low_rate} near the bottom of the ranking to about {high_rate}
      near the top.
    labels: {subtitle: '{each_dot} Orange line: the overall rate, {base_rate}.', y: 'Actual {measure}'}
    scales:
      y:
        include: [0.0, 1.0]
        breaks: [0.0, 0.25, 0.5, 0.75, 1.0]
        labels: ['0%

            ({others})', 25%, 50%, 75%, '100%

            ({event})']
    layers:
    - stat: dots
      geom: point
      aes: {x: score, y: height, alpha: alpha}
      size: 0.5
    - stat: dots
      geom: abline
      aes: {slope: unit_slope}
      color: '#8C8C8C'
      linewidth: 0.3
    - stat: smooth
      geom: ribbon
      aes: {x: score, ymin: low, ymax: high}
      fill: grey60
      alpha: 0.4
    - stat: smooth
      geom: line
      aes: {x: score, y: outcome_mean}
      color: '#3366FF'
      linewidth: 1.0
    - stat: dots
      geom: vline
      aes: {xintercept: base_rate}
      color: '#FF8C00'
    guide: Events lie along the top and the rest along the bottom. The blue curve is the actual rate at each score;
      a well-calibrated one follows the grey line.
    table: smooth
- plot:
    id: smear-lift
    title: Lift at each cut-off
    caption: The top {top_share} of {share_noun} hold {top_capture} of all {events_noun}, {top_lift} times what
      chance would give.
    labels: {subtitle: '{each_dot} Orange line: the overall rate, {base_rate}.', y: 'Lift among {rows_noun} that
        score {beyond}'}
    layers:
    - stat:
        dots: {jitter: 0.5}
      geom: point
      aes: {x: score, y: height, alpha: alpha, color: outcome}
      size: 0.5
    - {geom: hline, yintercept: 1.0, color: '#8C8C8C'}
    - stat: thresholds
      geom: line
      aes: {x: threshold, y: lift}
    - stat:
        dots: {jitter: 0.5}
      geom: vline
      aes: {xintercept: base_rate}
      color: '#FF8C00'
    guide: The black line says how many times likelier an event is among the rows that a cut-off there would select.
      Where they are few, it jumps about.
    table: thresholds
- plot:
    id: smear-capture
    title: Share of {events_noun} caught at each cut-off
    caption: The top {top_share} of {share_noun} hold {top_capture} of all {events_noun}, {top_lift} times what
      chance would give.
    labels: {subtitle: '{each_dot} Orange line: the overall rate, {base_rate}.', y: 'Share of all {events_noun}
        that score {beyond}'}
    layers:
    - stat: dots
      geom: point
      aes: {x: score, y: capture, alpha: alpha, color: outcome}
      size: 0.5
    - stat: dots
      geom: vline
      aes: {xintercept: base_rate}
      color: '#FF8C00'
    guide: Each red dot is an event, at the share of all events that a cut-off there would catch. The blue strip
      is everyone else.
    table: thresholds
