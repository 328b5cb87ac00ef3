data: ../../../examples/data/banknote.csv
pca:
  columns: [Length, Left, Right, Bottom, Top, Diagonal]
  scale: false
  components: 3
  orient: {PC1: Diagonal, PC2: Bottom}
