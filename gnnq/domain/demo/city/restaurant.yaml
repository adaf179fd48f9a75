table: ../demo-restaurants.csv
kind: restaurant
constraints: [area, food, pricerange]
aliases: {pricerange: [price range]}
transactions:
  book:
    parameters:
      people: integer
      day: [monday, tuesday, wednesday, thursday, friday, saturday, sunday]
      time: time
