title: Baseline measures and diabetes progression after one year
data: data/diabetes.csv
variables:
  progression: {label: Disease progression, unit: points, description: A measure of progression one year after baseline}
  age: {label: Age, unit: years}
  sex: {label: Sex, type: category, description: Coded 1 and 2; the source does not say which is which}
  bmi: {label: Body mass index, unit: kg/m²}
  bp: {label: Average blood pressure}
  tc: {label: Total cholesterol}
  ldl: {label: LDL}
  hdl: {label: HDL}
  tch: {label: Total cholesterol / HDL}
  ltg: {label: Log triglycerides}
  glu: {label: Blood sugar}
pca:
  columns: [bmi, bp, tc, ldl, hdl, tch, ltg, glu]
  components: 3
model:
  response: progression
  family: gaussian
  covariates: [age, sex]
scenarios:
  - name: Body mass index 5 higher
    change: {bmi: {by: 5}}
  - name: HDL one SD higher, with the other measures following
    change: {hdl: {by_sd: 1}}
    others: follow
curves:
  - {variable: bmi, anchor: 25}
  - {variable: ltg}
report:
  kind: peer
