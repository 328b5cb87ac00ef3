data: {path: ../../../examples/data/ames.csv, where: Year_Sold <= 2008}
variables:
  Lot_Area: {transform: log(x)}
  Gr_Liv_Area: {transform: log(x)}
pca:
  columns: [Lot_Area, Year_Built, Year_Remod_Add, Total_Bsmt_SF, First_Flr_SF, Gr_Liv_Area,
            Full_Bath, Bedroom_AbvGr, TotRms_AbvGrd, Garage_Cars, Garage_Area]
  components: 3
model: {response: Sale_Price, family: gamma, link: log, covariates: [Bldg_Type, Central_Air]}
scenarios:
  - {name: larger, change: {Gr_Liv_Area: {by: 200}}}
  - {name: garage, change: {Garage_Cars: {to: 3}}, baseline: observed}
