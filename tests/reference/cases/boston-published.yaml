data: ../../data/boston.csv
variables:
  crim: {transform: log(x)}
  zn: {transform: x / 10}
  indus: {transform: log(x)}
  nox: {transform: log(x)}
  rm: {transform: log(x)}
  age: {transform: x ** 2.5 / 10000}
  dis: {transform: log(x)}
  rad: {transform: log(x)}
  tax: {transform: log(x)}
  ptratio: {transform: exp(0.4 * x) / 1000}
  black: {transform: x / 100}
  lstat: {transform: sqrt(x)}
  medv: {transform: log(x)}
pca:
  columns: [crim, zn, indus, nox, rm, age, dis, rad, tax, ptratio, black, lstat, medv]
  components: 3
  orient: {PC1: crim, PC2: lstat, PC3: zn}
