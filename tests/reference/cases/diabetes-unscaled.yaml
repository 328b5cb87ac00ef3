data: ../../../examples/data/diabetes.csv
pca:
  columns: [bmi, bp, tc, ldl, hdl, glu]
  scale: false
  components: 2
model: {response: progression, family: gaussian}
scenarios:
  - {name: along, component: {PC1: 10}}
