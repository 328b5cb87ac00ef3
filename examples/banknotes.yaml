title: Measurements of Swiss banknotes
data: data/banknote.csv
variables:
  Length: {label: Length, unit: mm}
  Left: {label: Left height, unit: mm}
  Right: {label: Right height, unit: mm}
  Bottom: {label: Bottom margin, unit: mm}
  Top: {label: Top margin, unit: mm}
  Diagonal: {label: Diagonal, unit: mm}
pca:
  columns: [Length, Left, Right, Bottom, Top, Diagonal]
  scale: false  # all six are in millimetres
  components: 2
  orient: {PC1: Diagonal, PC2: Bottom}
  supplementary: [Status]
