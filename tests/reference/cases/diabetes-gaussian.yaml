data: ../../../examples/data/diabetes.csv
variables:
  sex: {type: category}
pca:
  columns: [bmi, bp, tc, ldl, hdl, tch, ltg, glu]
  components: 3
model: {response: progression, family: gaussian, covariates: [age, sex]}
scenarios:
  - {name: bmi, change: {bmi: {by: 5}}}
  - {name: lipids, change: {ldl: {by_percent: -10}, hdl: {by_sd: 1}}}
  - {name: along, component: {PC2: 1}}
curves:
  - {variable: bmi, values: [20, 26, 35], anchor: 26}
