# Invented laptops, with the slots of Laptops11.
table: demo-laptops.csv
kind: laptop
constraints: [batteryrating, driverange, family, isforbusinesscomputing, platform, pricerange,
  processorclass, sysmemory, utility, warranty, weightrange]
synonyms:
  pricerange:
    budget: [cheap, inexpensive]
  weightrange:
    light: [lightweight]
aliases:
  batteryrating: [battery rating]
  driverange: [drive size]
  graphadaptor: [graphics card]
  isforbusinesscomputing: [business use, business]
  pricerange: [price range]
  processorclass: [processor class]
  sysmemory: [memory, ram]
  utility: [purpose]
  weightrange: [weight range]
