# An invented town, with the slots of CamRestaurants.
table: demo-restaurants.csv
kind: restaurant
constraints: [area, food, pricerange]
synonyms:
  area:
    centre: [center, central, downtown]
  pricerange:
    cheap: [inexpensive, budget, affordable]
    moderate: [moderately priced, mid range]
    expensive: [upmarket, fancy, pricey]
aliases:
  area: [part of town]
  food: [cuisine]
  pricerange: [price range]
  signature: [signature dish, speciality]
