data: ../../data/gasoline.csv
pca:
  columns: [nm*]
  scale: false
  components: 4
model: {response: octane, family: gaussian}
