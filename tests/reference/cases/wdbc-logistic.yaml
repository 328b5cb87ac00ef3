data: ../../data/wdbc.csv
pca:
  columns: [mean_radius, mean_texture, mean_perimeter, mean_area, mean_smoothness, mean_compactness,
            mean_concavity, mean_concave_points, mean_symmetry, mean_fractal_dimension]
  components: 2
model: {response: diagnosis, event: malignant, family: binomial}
scenarios:
  - {name: at means, change: {mean_radius: {by_sd: 1}}}
  - {name: averaged, change: {mean_radius: {by_sd: 1}}, baseline: observed}
curves:
  - {variable: mean_radius, values: [8, 14, 25]}
  - {variable: mean_area, values: [300, 700, 2000], anchor: 700, baseline: observed}
