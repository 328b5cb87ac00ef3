title: Physician visit frequency
data: data/health_claims.csv
variables:
  visits: {label: Physician visits, description: Outpatient visits to a physician in the study year}
  exposure: {label: Time insured, unit: years, description: Share of the study year for which the person was covered}
  person: {label: Person, description: Identifies a person across study years}
  age: {label: Age, unit: years}
  chronic_diseases: {label: Chronic disease index, unit: points}
  physical_limitation: {label: Physical limitation, description: 1 if the person has a physical limitation; some values were imputed at source}
  general_health: {label: General health score, unit: points, description: Higher is better}
  mental_health: {label: Mental health score, unit: points, description: Higher is better}
  income: {label: Family income, unit: $, transform: log(x + 1)}
  education: {label: Education of household head, unit: years}
  coinsurance: {label: Coinsurance rate, unit: "%", type: category, reference: 0, merge: {95-100: [95, 100]}}
  sex: {label: Sex}
pca:
  columns: [age, chronic_diseases, physical_limitation, "*_health", income, education]
  components: 3
  orient: {PC1: chronic_diseases}
  names: {PC1: Ill health}
model:
  response: visits
  family: poisson
  covariates: [coinsurance, sex]
  exposure: exposure
  cluster: person
scenarios:
  - name: Ten years older
    change: {age: {by: 10}}
  - name: More chronic disease
    change: {chronic_diseases: {by: 5}}
    others: follow
  - name: Half the cost shared
    change: {coinsurance: {to: 50}}
    baseline: {coinsurance: 0}
  - name: General health 10 points lower for all
    change: {general_health: {by: -10}}
    baseline: observed
  - name: Along ill health
    component: {PC1: 1}
curves:
  - {variable: age, anchor: 40}
  - {variable: chronic_diseases, baseline: observed}
