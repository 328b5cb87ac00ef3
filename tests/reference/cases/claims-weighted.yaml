data: {path: ../../../examples/data/health_claims.csv, where: visits > 4}
pca:
  columns: [age, chronic_diseases, physical_limitation, general_health, mental_health, education]
  components: 2
model: {response: cost, family: gamma, weights: visits, covariates: [sex]}
