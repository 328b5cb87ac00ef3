data: ../../data/wdbc.csv
pca:
  columns: ["mean_*", "*_error", "worst_*"]
  components: 3
model: {response: diagnosis, event: malignant, family: binomial}
