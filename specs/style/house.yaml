# A house file: what a team's specs share. It has no data, so it is never a report itself.
theme:
  base: classic
  size: 3.5
  base_size: 8
  palette: ["#1B365D", "#C8553D", "#5B8E7D"]
  legend: bottom
  dpi: 300
  captions: inside
nouns: {rows: loans, events: defaults}
fields:
  purpose: loan purpose
  fico: {label: FICO score, edges: [660, 700, 740]}
recipes:
  by_group:
    options: {field: null, metric: auc, title: AUC}
    plot:
      title: $title, group by group
      caption: $title {span}.
      layers:
        - stat: {metric: $metric}
          geom: pointrange
          aes: {y: $field, x: $metric, xmin: low, xmax: high, color: model}
          position: dodge
