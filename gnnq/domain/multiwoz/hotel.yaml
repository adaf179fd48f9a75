table: hotel_db.json
kind: hotel
constraints: [area, internet, parking, pricerange, stars, type]
aliases: {internet: [internet, wifi], pricerange: [price range], stay: [nights]}
transactions:
  book:
    parameters:
      people: integer
      day: [monday, tuesday, wednesday, thursday, friday, saturday, sunday]
      stay: integer
