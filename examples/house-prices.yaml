title: House prices in Ames, Iowa
data:
  path: data/ames.csv
  where: Year_Sold <= 2008
variables:
  Sale_Price: {label: Sale price, unit: $}
  Lot_Area: {label: Lot area, unit: sq ft, transform: log(x)}
  Gr_Liv_Area: {label: Living area, unit: sq ft, transform: log(x), description: Living area above ground}
  Total_Bsmt_SF: {label: Basement area, unit: sq ft}
  First_Flr_SF: {label: First-floor area, unit: sq ft}
  Garage_Area: {label: Garage area, unit: sq ft}
  Garage_Cars: {label: Garage spaces}
  Year_Built: {label: Year built}
  Year_Remod_Add: {label: Year remodelled, description: The year built if the house was never remodelled}
  Full_Bath: {label: Full bathrooms}
  TotRms_AbvGrd: {label: Rooms, description: Rooms above ground}
  Central_Air: {label: Central air conditioning, reference: Y}
  Bldg_Type:
    label: Building type
    reference: Single family
    merge:
      Single family: [OneFam]
      Townhouse: [Twnhs, TwnhsE]
      Two family: [Duplex, TwoFmCon]
pca:
  columns: [Lot_Area, Gr_Liv_Area, Total_Bsmt_SF, First_Flr_SF, Garage_Area, Garage_Cars,
            Year_Built, Year_Remod_Add, Full_Bath, TotRms_AbvGrd]
  components: 3
model:
  response: Sale_Price
  family: gamma
  covariates: [Bldg_Type, Central_Air]
scenarios:
  - name: Living area 10% larger
    change: {Gr_Liv_Area: {by_percent: 10}}
  - name: A house that is 10% larger throughout
    change: {Gr_Liv_Area: {by_percent: 10}}
    others: follow
  - name: Built ten years later
    change: {Year_Built: {by: 10}, Year_Remod_Add: {by: 10}}
  - name: No central air conditioning
    change: {Central_Air: {to: N}}
    baseline: {Central_Air: Y}
curves:
  - {variable: Gr_Liv_Area, anchor: 1500}
  - {variable: Year_Built, anchor: median}
review:  # amber and red limits, frozen into model.json; the others keep their defaults
  psi: [0.10, 0.25]
  observed_expected: [0.05, 0.10]
