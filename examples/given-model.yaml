# A model fitted elsewhere, typed in from its printout. The numbers are made up; no data is needed.
title: Renewal cost from claims history
given:
  variables:
    claim_rate: {mean: 0.18, sd: 0.06}
    average_claim: {mean: 1500, sd: 400}
    years_insured: {mean: 8, sd: 3}
  eigenvectors:
    PC1: [0.6782, 0.6041, -0.4185]
    PC2: [0.0842, 0.5018, 0.8609]
  eigenvalues: {PC1: 1.631, PC2: 0.912}
  names: {PC1: Claims burden}
  coefficients: {Intercept: 6.1, PC1: 0.28, PC2: 0.06}
  covariance:
    - [0.0004, 0, 0]
    - [0, 0.0003, 0]
    - [0, 0, 0.0005]
variables:
  cost: {label: Cost next year, unit: $}
  claim_rate: {label: Claim rate, unit: claims a year}
  average_claim: {label: Average claim, unit: $}
  years_insured: {label: Time insured, unit: years}
model: {response: cost, family: gamma, link: log}
scenarios:
  - name: Average claim $300 higher
    change: {average_claim: {by: 300}}
  - name: Along claims burden
    component: {PC1: 1}
