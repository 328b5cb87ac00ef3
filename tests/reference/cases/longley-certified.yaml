data: ../../data/longley.csv
pca:
  columns: [GNPDEFL, GNP, UNEMP, ARMED, POP, YEAR]
  components: 6
model: {response: TOTEMP, family: gaussian}
